import { t } from "@lingui/core/macro";
import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode } from "react";
import { IconButton } from "./Button";
import styles from "./Dialog.module.css";
import { stayOpenWhileComposing } from "./keys";

interface DialogProps {
  title: string;
  description?: ReactNode;
  width?: number;
  footer?: ReactNode;
  /** For what is shown only once: a click beside the dialog doesn't close it. */
  isSticky?: boolean;
  onClose: () => void;
  /** Makes the dialog a form, so that Enter and a `type="submit"` button call this. */
  onSubmit?: () => void;
  children?: ReactNode;
}

type WindowProps = Pick<DialogProps, "width" | "isSticky" | "onClose" | "children"> & {
  className?: string;
  isDescribed?: boolean;
};

function Window({ width, isSticky, isDescribed, className, onClose, children }: WindowProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay
          className={styles.overlay}
          // Not `onPointerDownOutside`, which can't tell the double click that opened the dialog.
          onMouseDown={({ target, currentTarget, detail, button }) => {
            if (target === currentTarget && detail < 2 && button === 0 && !isSticky) onClose();
          }}
        >
          <Radix.Content
            className={clsx(styles.dialog, className)}
            style={{ width }}
            onPointerDownOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={stayOpenWhileComposing}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            {...(isDescribed ? {} : { "aria-describedby": undefined })}
          >
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Open for as long as it is mounted. */
export function Dialog({
  title,
  description,
  width = 460,
  footer,
  isSticky,
  onClose,
  onSubmit,
  children,
}: DialogProps) {
  const Frame = onSubmit ? "form" : "div";
  return (
    <Window {...{ width, isSticky, onClose }} isDescribed={Boolean(description)}>
      <Frame
        className={styles.frame}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <div className={styles.header}>
          <Radix.Title>{title}</Radix.Title>
          {description && <Radix.Description>{description}</Radix.Description>}
        </div>
        {children && <div className={styles.body}>{children}</div>}
        {footer && <div className={styles.footer}>{footer}</div>}
      </Frame>
      <IconButton icon={X} label={t`Close`} className={styles.close} onClick={onClose} />
    </Window>
  );
}

/** As high as the window, with no header. Its content must have a way to close it. */
export function WideDialog({
  title,
  children,
  ...rest
}: Pick<DialogProps, "title" | "width" | "onClose" | "children">) {
  return (
    <Window className={styles.wide} {...rest}>
      <Radix.Title className="visually-hidden">{title}</Radix.Title>
      {children}
    </Window>
  );
}

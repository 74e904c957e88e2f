import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { PencilLine, Undo2 } from "lucide-react";
import { api } from "@/api";
import { withKey } from "@/json";
import type { Fields, JsonObject } from "@/model/document";
import { own } from "@/model/values";
import { useRun } from "@/stores/run";
import { IconButton } from "@/ui";
import { ValueEditor, ValueView } from "@/ui/values";
import styles from "./StateEditor.module.css";

/** A run's state just before the event `before`. By default, its current state. */
export function useRunState(runId: string, before?: number) {
  const asOf = useRun((state) => (before === undefined ? state.live.seq : 0));
  return useQuery({
    queryKey: ["state", runId, before, asOf],
    queryFn: () => api.runState(runId, before),
    gcTime: 0,
  });
}

function focusControl(editor: HTMLElement | null): void {
  editor?.querySelector<HTMLElement>("input, textarea, select, button")?.focus();
}

interface StateFieldsProps {
  state: JsonObject;
  fields: Fields;
  /** Only the fields that were opened for editing. */
  values: JsonObject;
  onChange: (values: JsonObject) => void;
}

export function StateFields({ state, fields, values, onChange }: StateFieldsProps) {
  return (
    <ul className={styles.fields} aria-label={t`State`}>
      {Object.entries({ ...state, ...values }).map(([name, stored]) => {
        const edit = own(values, name);
        const field = own(fields, name);
        return (
          <li key={name} data-editing={edit !== undefined}>
            <code>{name}</code>
            {edit === undefined ? (
              <>
                <div className={styles.stored}>
                  <ValueView field={field} value={stored} isCompact />
                </div>
                <IconButton
                  icon={PencilLine}
                  size="sm"
                  label={t`Change ${name}`}
                  onClick={() => onChange(withKey(values, name, stored))}
                />
              </>
            ) : (
              <>
                <div ref={focusControl} className={styles.editor}>
                  <ValueEditor
                    field={field}
                    label={name}
                    value={edit}
                    onChange={(value) => onChange(withKey(values, name, value))}
                  />
                </div>
                <IconButton
                  icon={Undo2}
                  size="sm"
                  label={t`Leave ${name} as it was`}
                  onClick={() => onChange(withKey(values, name, undefined))}
                />
              </>
            )}
          </li>
        );
      })}
    </ul>
  );
}

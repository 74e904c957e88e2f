import { t } from "@lingui/core/macro";
import { FormRow, Select, Switch } from "@/ui";
import styles from "./connections.module.css";
import type { FieldsProps } from "./draft";

const kinds = () =>
  [
    { kind: "image", label: t`Images` },
    { kind: "pdf", label: t`PDFs` },
    { kind: "audio", label: t`Audio` },
  ] as const;

/** Which files the connection's model takes as they are. */
export function FileKinds({ draft: { accepts }, onChange }: Omit<FieldsProps, "saved">) {
  return (
    <FormRow
      label={t`Files`}
      hint={t`A model that takes no PDFs gets their text. Other documents always go as text.`}
    >
      {(control) => (
        <>
          <Select
            {...control}
            value={accepts ? "chosen" : "usual"}
            options={[
              { value: "usual", label: t`Those usual for the provider and the model` },
              { value: "chosen", label: t`Only those that I turn on` },
            ]}
            onChange={(how) => onChange({ accepts: how === "chosen" ? ["image"] : null })}
          />
          {accepts && (
            <div className={styles.kinds}>
              {kinds().map(({ kind, label }) => (
                <label key={kind}>
                  <Switch
                    checked={accepts.includes(kind)}
                    onChange={(isOn) =>
                      onChange({
                        accepts: isOn ? [...accepts, kind] : accepts.filter((on) => on !== kind),
                      })
                    }
                  />
                  {label}
                </label>
              ))}
            </div>
          )}
        </>
      )}
    </FormRow>
  );
}

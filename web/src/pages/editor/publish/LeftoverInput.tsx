import { t } from "@lingui/core/macro";
import type { Json } from "@/model/document";
import { withFileNames } from "@/model/files";
import { plainText } from "@/model/values";
import { Button, Notice, Select, Ticks } from "@/ui";
import styles from "./publish.module.css";

interface LeftoverInputProps {
  name: string;
  value: Json;
  inputs: string[];
  /** Null drops the value. */
  onMove: (input: string | null) => void;
}

/** A schedule's value for an input that the live version lacks. It stays until its owner decides. */
export function LeftoverInput({ name, value, inputs, onMove }: LeftoverInputProps) {
  return (
    <Notice
      tone="warning"
      title={<Ticks text={t`The live version has no input ${{ field: `\`${name}\`` }}`} />}
      action={
        <>
          {inputs.length > 0 && (
            <Select
              aria-label={t`Move the value of ${name} to`}
              placeholder={t`Move this value to…`}
              options={inputs.map((input) => ({ value: input, label: input }))}
              value=""
              onChange={onMove}
            />
          )}
          <Button onClick={() => onMove(null)}>{t`Drop this value`}</Button>
        </>
      }
    >
      <p className={styles.leftover}>{plainText(withFileNames(value))}</p>
    </Notice>
  );
}

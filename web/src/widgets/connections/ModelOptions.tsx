import { t } from "@lingui/core/macro";
import { Plus, X } from "lucide-react";
import { numberFromText, type JsonNumber } from "@/json";
import {
  Button,
  Disclosure,
  FormRow,
  IconButton,
  Input,
  NumberBox,
  Select,
  type Option,
} from "@/ui";
import styles from "./connections.module.css";
import type { Draft, FieldsProps } from "./draft";
import { FileKinds } from "./FileKinds";
import { HeaderFields } from "./HeaderFields";

const methods = (): Option<Draft["structuredOutput"]>[] => [
  { value: "json_schema", label: t`JSON Schema, enforced by the service` },
  { value: "json_object", label: t`JSON mode, with the schema in the prompt` },
  { value: "prompt", label: t`Only the prompt, which works with any service` },
];

export function ModelOptions({ draft, saved, onChange }: FieldsProps) {
  const { prices, model } = draft;
  const add = () => {
    const row = { model: prices.length === 0 ? model : "", input: "", output: "" };
    onChange({ prices: [...prices, row] });
  };
  return (
    <Disclosure
      title={t`Prices, headers, files and structured output`}
      startsOpen={Boolean(saved?.header_names.length || saved?.accepts)}
    >
      <div className={styles.options}>
        <FormRow
          label={t`Prices`}
          description={t`Dollars for a million tokens. The list prices of well-known models are built in.`}
        >
          {prices.map((row, index) => {
            const number = index + 1;
            const labels = {
              model: t`Price ${number} model`,
              input: t`Price ${number} input`,
              output: t`Price ${number} output`,
            };
            const cell = (key: keyof typeof row) => ({
              "aria-label": labels[key],
              value: row[key],
              onChange: ({ target }: { target: HTMLInputElement }) =>
                onChange({ prices: prices.with(index, { ...row, [key]: target.value }) }),
            });
            const price = (key: "input" | "output") => ({
              ...cell(key),
              value: row[key] && numberFromText(row[key]),
              onChange: (value?: JsonNumber) =>
                onChange({ prices: prices.with(index, { ...row, [key]: String(value ?? "") }) }),
            });
            return (
              <div key={index} className={styles.price}>
                <Input mono placeholder={model || t`Model`} {...cell("model")} />
                <label>
                  {t({ message: "in", context: "price of input tokens" })}{" "}
                  <NumberBox required min={0} {...price("input")} />
                </label>
                <label>
                  {t({ message: "out", context: "price of output tokens" })}{" "}
                  <NumberBox required min={0} {...price("output")} />
                </label>
                <IconButton
                  icon={X}
                  label={t`Remove price ${{ number: index + 1 }}`}
                  onClick={() => onChange({ prices: prices.toSpliced(index, 1) })}
                />
              </div>
            );
          })}
          <div>
            <Button size="sm" icon={Plus} onClick={add}>
              {t`Add a price`}
            </Button>
          </div>
        </FormRow>
        <HeaderFields draft={draft} saved={saved} onChange={onChange} />
        <FileKinds draft={draft} onChange={onChange} />
        <FormRow
          label={t`Structured output`}
          hint={t`Change this if the service refuses JSON Schema.`}
        >
          {(control) => (
            <Select
              {...control}
              value={draft.structuredOutput}
              options={methods()}
              onChange={(structuredOutput) => onChange({ structuredOutput })}
            />
          )}
        </FormRow>
      </div>
    </Disclosure>
  );
}

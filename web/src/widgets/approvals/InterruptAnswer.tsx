import { t } from "@lingui/core/macro";
import { useState } from "react";
import { isNumber, parseJson, stringifyJson } from "@/json";
import type { FieldDefinition, Json } from "@/model/document";
import { plainText, sameValue, shapeOfField, type Shape } from "@/model/values";
import { FormRow, NumberBox, Segments, Textarea, type ControlProps } from "@/ui";
import { ValueEditor } from "@/ui/values";
import { wayOf, ways, type Way } from "./interrupts";

const FEW_CHOICES = 6;

interface InterruptAnswerProps {
  field: FieldDefinition | undefined;
  /** Null while there is no answer. The form is then invalid, unless null is what was typed. */
  value: Json;
  onChange: (value: Json) => void;
}

/** The value that an `interrupt()` returns. The program's schema chooses the control, or else the person. */
export function InterruptAnswer({ field, value, onChange }: InterruptAnswerProps) {
  const shape = shapeOfField(field);
  if (shape.kind === "any" && !shape.choices) return <AnyAnswer {...{ value, onChange }} />;
  const choices = shape.choices ?? (shape.kind === "boolean" ? [true, false] : undefined);
  const isOneControl = !shape.nullable && (choices?.length ?? 0) <= FEW_CHOICES;
  const props = { value: value ?? undefined, onChange: (next?: Json) => onChange(next ?? null) };
  return (
    <FormRow label={t`Your answer`} description={shape.description}>
      {(control) =>
        isOneControl && choices ? (
          <Choices {...props} choices={choices} />
        ) : isOneControl && shape.kind === "string" ? (
          <Text {...props} control={control} />
        ) : isOneControl && (shape.kind === "number" || shape.kind === "integer") ? (
          <Figure {...props} control={control} shape={shape} />
        ) : (
          <ValueEditor id={control.id} label={t`Your answer`} {...{ field, value, onChange }} />
        )
      }
    </FormRow>
  );
}

function AnyAnswer({ value, onChange }: Omit<InterruptAnswerProps, "field">) {
  const [way, setWay] = useState(wayOf(value));
  // Each way keeps what was entered there, so that looking at another loses nothing.
  const [entered, setEntered] = useState<Partial<Record<Way, Json>>>({ [way]: value ?? undefined });
  const [json, setJson] = useState(way === "json" ? stringifyJson(value, 2) : "");
  const [problem, setProblem] = useState<string>();
  const enter = (next: Json | undefined) => {
    setEntered({ ...entered, [way]: next });
    onChange(next ?? null);
  };
  const typeJson = (text: string) => {
    setJson(text);
    try {
      enter(text.trim() ? (parseJson(text) as Json) : undefined);
      setProblem(undefined);
    } catch (error) {
      enter(undefined);
      setProblem((error as Error).message);
    }
  };
  const props = { value: entered[way], onChange: enter };
  return (
    <FormRow
      label={t`Your answer`}
      hint={whatIsSent(way, entered[way])}
      error={way === "json" && problem}
      aside={
        <Segments
          size="sm"
          label={t`Type of the answer`}
          options={ways()}
          value={way}
          onChange={(next) => {
            setWay(next);
            onChange(entered[next] ?? null);
          }}
        />
      }
    >
      {(control) =>
        ({
          string: <Text {...props} control={control} />,
          boolean: <Choices {...props} choices={[true, false]} />,
          number: <Figure {...props} control={control} />,
          json: (
            <Textarea
              {...control}
              mono
              required
              rows={3}
              spellCheck={false}
              ref={(box) => box?.setCustomValidity(problem ?? (json.trim() ? "" : t`Enter JSON.`))}
              value={json}
              onChange={({ target }) => typeJson(target.value)}
            />
          ),
        })[way]
      }
    </FormRow>
  );
}

function whatIsSent(way: Way, value: Json | undefined): string {
  if (way === "string") return t`The program gets text, even if you type “no” or “3”.`;
  if (typeof value === "boolean" || value === null)
    return t`The program gets ${{ value: value === null ? "None" : value ? "True" : "False" }}.`;
  if (isNumber(value)) return t`The program gets the number ${{ number: String(value) }}.`;
  if (typeof value === "string") return t`The program gets text.`;
  if (value)
    return Array.isArray(value) ? t`The program gets a list.` : t`The program gets a dict.`;
  if (way === "boolean") return t`The program gets True or False.`;
  return way === "number"
    ? t`The program gets a number.`
    : t`Any JSON, such as a list or an object.`;
}

interface EntryProps {
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

function Text({ value, onChange, control }: EntryProps & { control: ControlProps }) {
  return (
    <Textarea
      {...control}
      required
      value={plainText(value)}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

function Figure({
  control,
  shape,
  ...rest
}: EntryProps & { control: ControlProps; shape?: Shape }) {
  const limits = { isWhole: shape?.kind === "integer", min: shape?.minimum, max: shape?.maximum };
  return <NumberBox {...control} {...limits} {...rest} required />;
}

function Choices({ value, onChange, choices }: EntryProps & { choices: Json[] }) {
  const labelOf = (choice: Json) =>
    typeof choice === "boolean" ? (choice ? t`Yes` : t`No`) : plainText(choice);
  return (
    <Segments
      label={t`Your answer`}
      options={choices.map((choice, index) => ({ value: String(index), label: labelOf(choice) }))}
      value={String(choices.findIndex((choice) => sameValue(choice, value)))}
      onChange={(index) => onChange(choices[Number(index)])}
    />
  );
}

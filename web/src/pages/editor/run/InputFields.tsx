import { t } from "@lingui/core/macro";
import { useContext, useState } from "react";
import { stringifyJson } from "@/json";
import type { FieldDefinition, JsonObject } from "@/model/document";
import { holdsFiles } from "@/model/fields";
import { isRequired } from "@/model/runDocument";
import { combines, needsFile, readInput, shownDefault } from "@/model/runInput";
import { own, sameValue, shapeOfField } from "@/model/values";
import { Button, FormRow, Notice, Textarea } from "@/ui";
import { cancelUploads, UploadScope, useIsUploading } from "@/ui/files/uploads";
import { ShapeEditor } from "@/ui/values";
import styles from "./InputFields.module.css";
import type { Inputs } from "./useInputs";

interface InputFieldsProps {
  inputs: Inputs;
  /** A refusal that names one of the fields. */
  problem?: { field?: string; message: string };
}

/** A run's input, as a control for each field or as JSON. Put it inside a form. */
export function InputFields({ inputs, problem }: InputFieldsProps) {
  const [isJson, setJson] = useState(false);
  const [resets, setResets] = useState(0);
  const scope = useContext(UploadScope) ?? "";
  const isUploading = useIsUploading(scope);
  const reset = () => {
    cancelUploads(scope);
    inputs.reset();
    setResets(resets + 1);
  };
  return (
    <>
      {isJson ? (
        <JsonInput key={resets} inputs={inputs} />
      ) : (
        inputs.names.map((name) => (
          <InputRow
            key={`${name} ${resets}`}
            inputs={inputs}
            name={name}
            error={problem?.field === name && problem.message}
          />
        ))
      )}
      {isJson && problem && <Notice tone="danger">{problem.message}</Notice>}
      <div className={styles.tools}>
        <Button
          size="sm"
          variant="ghost"
          disabled={isUploading}
          onClick={({ currentTarget: { form } }) =>
            isJson ? form?.reportValidity() && setJson(false) : setJson(true)
          }
        >
          {isJson ? t`Edit as a form` : t`Edit as JSON`}
        </Button>
        {(inputs.isEdited || isJson) && (
          <Button size="sm" variant="ghost" onClick={reset}>
            {t`Reset`}
          </Button>
        )}
      </div>
    </>
  );
}

/** A default of up to this many characters fits in a placeholder. */
const SHORT = 20;

function notSent(field: FieldDefinition, isNewThread: boolean): string {
  if (!isNewThread && !field.reset) return t`Not sent: the thread keeps its value`;
  // Beside an upload, "Not sent" would read as a failure.
  if (shownDefault(field) === undefined) return holdsFiles(field.type) ? t`Optional` : t`Not sent`;
  const value = stringifyJson(field.default);
  return value.length > SHORT
    ? t`Not sent: the default is used`
    : t`Not sent: the default is ${value}`;
}

function InputRow({
  inputs,
  name,
  error,
}: {
  inputs: Inputs;
  name: string;
  error: string | false;
}) {
  const { document, input, thread, change } = inputs;
  const field = document.state![name]!;
  const shape = shapeOfField(field);
  const value = own(input, name);
  const mayBeLeftOut = !isRequired(document, name);
  // Someone who clears a default text wants no text, not the default again.
  const blankIsText =
    shape.kind === "string" && !shape.choices && shownDefault(field) !== undefined;
  return (
    <FormRow
      label={name}
      description={field.description}
      error={error}
      hint={
        thread !== "new" &&
        value !== undefined &&
        combines(field) &&
        t`The field’s reducer combines this with the thread’s value.`
      }
      aside={
        mayBeLeftOut &&
        value !== undefined && (
          <Button
            size="sm"
            variant="ghost"
            className={styles.leaveOut}
            aria-label={t`Leave out ${name}`}
            onClick={() => change(name, undefined)}
          >
            {t`Leave out`}
          </Button>
        )
      }
    >
      {({ id }) => (
        <ShapeEditor
          id={id}
          label={name}
          shape={shape}
          value={value}
          optional={mayBeLeftOut && !blankIsText}
          unsetText={mayBeLeftOut ? notSent(field, thread === "new") : t`Needs a value`}
          onChange={(next) =>
            change(name, next === null && needsFile(document, name) ? undefined : next)
          }
        />
      )}
    </FormRow>
  );
}

function JsonInput({ inputs }: { inputs: Inputs }) {
  // The typed text is shown until something else changes the input.
  const [last, setTyped] = useState<{ text: string; gave: JsonObject; problem?: string }>();
  const typed = sameValue(last?.gave, inputs.input) ? last : undefined;
  const type = (text: string) => {
    try {
      const input = readInput(text, inputs.names);
      inputs.replace(input);
      setTyped({ text, gave: input });
    } catch (error) {
      setTyped({ text, gave: inputs.input, problem: (error as Error).message });
    }
  };
  return (
    <FormRow label={t`Input as JSON`} error={typed?.problem}>
      {(control) => (
        <Textarea
          {...control}
          mono
          rows={6}
          spellCheck={false}
          ref={(box) => box?.setCustomValidity(typed?.problem ?? "")}
          value={typed?.text ?? stringifyJson(inputs.input, 2)}
          onChange={({ target }) => type(target.value)}
        />
      )}
    </FormRow>
  );
}

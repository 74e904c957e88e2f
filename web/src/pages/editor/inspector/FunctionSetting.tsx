import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { functionQuery, functionsQuery, sourceQuery } from "@/api/project";
import { editNode } from "@/commands/edit";
import { inputsFor, nameIn, type ChosenFunction } from "@/commands/functions";
import { setAt } from "@/model/edits";
import { isEmpty } from "@/model/settings";
import { Ticks } from "@/ui";
import forms from "../forms/forms.module.css";
import { Section } from "../forms/Section";
import { FunctionPopover } from "../project/FunctionList";
import styles from "../project/project.module.css";
import { SourceView } from "../project/SourceView";
import { asText, rowKey, siblingOf, useNodeForm, type SettingProps } from "./nodeForm";

/** Chooses a function of the project, and shows its docstring and its source. */
export function FunctionSetting({ id, label, schema, path, value }: SettingProps) {
  const form = useNodeForm();
  const reference = asText(value);
  const { data: project } = useQuery(functionsQuery);
  const about = useQuery(functionQuery(reference));

  /** The setting beside it that follows the choice: a tool's name, or a node's inputs. */
  const following = (chosen: ChosenFunction): [string, unknown] => {
    if (schema["x-kind"] !== "tool") {
      const inputs = inputsFor(chosen, form.fields, siblingOf(form, path, "inputs"));
      return ["inputs", isEmpty(inputs) ? undefined : inputs];
    }
    const name = asText(siblingOf(form, path, "name"));
    const isOwnName = name && name !== nameIn(reference) && !/^python_tool(_?\d+)?$/.test(name);
    return ["name", isOwnName ? name : nameIn(chosen.reference)];
  };
  const pick = (chosen: ChosenFunction) => {
    const [key, next] = following(chosen);
    editNode(form.nodeKey, (node) => {
      setAt(node, path, chosen.reference);
      setAt(node, [...path.slice(0, -1), key], next);
    });
  };

  const prompt = t`Choose a function`;
  const isWrong = form.problems.get(rowKey(path))?.some(({ severity }) => severity === "error");
  return (
    <>
      <FunctionPopover
        onPick={pick}
        trigger={
          <button
            id={id}
            type="button"
            className={forms.picker}
            aria-label={`${label}: ${reference || prompt}`}
            data-wrong={(reference && isWrong) || undefined}
          >
            {reference ? <code>{reference}</code> : <span>{prompt}</span>}
            <ChevronDown size={14} aria-hidden />
          </button>
        }
      />
      {project?.folder === null && !reference && (
        <p className={forms.hint}>
          <Ticks
            text={t`To list your own functions here, start Graphwright with ${{ flag: "`--project DIR`" }}.`}
          />
        </p>
      )}
      {about.isSuccess && (
        <>
          {about.data.description && (
            <p className={styles.about}>{about.data.description.split("\n\n")[0]}</p>
          )}
          <Section isNested title={t`Source`}>
            <FunctionSource reference={reference} />
          </Section>
        </>
      )}
    </>
  );
}

function FunctionSource({ reference }: { reference: string }) {
  return <SourceView query={useQuery(sourceQuery(reference))} />;
}

import { t } from "@lingui/core/macro";
import { isRecord, type FieldDefinition } from "@/model/document";
import { Notice } from "@/ui";

/** What ties a field to a LangGraph program. Only importing sets it. */
export function ProgramRule({ field: { program_key, reducer } }: { field: FieldDefinition }) {
  const key = `\`${program_key}\``;
  const program = isRecord(reducer) && "program" in reducer && `\`${reducer.program}\``;
  return (
    <Notice>
      {[
        t`It holds the program’s key ${key}.`,
        program && t`Each write goes through that key’s reducer in ${program}.`,
        t`As in LangGraph, its type isn’t checked: the type only chooses the form.`,
      ]
        .filter(Boolean)
        .join(" ")}
    </Notice>
  );
}

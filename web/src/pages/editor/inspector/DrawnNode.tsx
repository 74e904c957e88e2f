import { plural, t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { nodeCodeQuery, type CodePart } from "@/api/programs";
import { openNode } from "@/commands/selection";
import { inlineGraph } from "@/model/graphs";
import { Button, Loading, Ticks } from "@/ui";
import forms from "../forms/forms.module.css";
import { Section } from "../forms/Section";
import styles from "../project/project.module.css";
import { Source } from "../project/SourceView";
import { asText, hasProblemUnder, useNodeForm, type SettingProps } from "./nodeForm";
import { Settings } from "./Setting";

/** One node of an imported program. Its code comes first, since importing has filled in its settings. */
export function DrawnNode({ schema, ...settings }: Omit<SettingProps, "label">) {
  const form = useNodeForm();
  const { graph: _graph, ...properties } = schema.properties ?? {};
  const program = asText(form.node.config?.program);
  const count = inlineGraph(form.node)?.nodes.length;
  const code = useQuery(nodeCodeQuery(program, asText(form.node.config?.node)));
  const parts = code.data?.parts.filter(({ role }) => role !== "subgraph" || count === undefined);
  return (
    <>
      {count !== undefined && (
        <Button icon={FolderOpen} onClick={() => openNode(form.nodeKey)}>
          {plural(count, { one: "Open the graph · # node", other: "Open the graph · # nodes" })}
        </Button>
      )}
      {code.isLoading && <Loading />}
      {code.error
        ? form.problems.size === 0 && (
            <p className={forms.hint}>
              <Ticks text={t`Its source can’t be shown. ${{ reason: code.error.message }}`} />
            </p>
          )
        : parts?.map((part, index) => <Part key={index} part={part} />)}
      <fieldset className={forms.stack} disabled={form.isLocked}>
        <Section
          isNested
          title={t`Settings`}
          summary={program}
          isExpanded={hasProblemUnder(form, settings.path)}
        >
          <Settings {...settings} schema={{ ...schema, properties }} />
        </Section>
      </fieldset>
    </>
  );
}

const headings = (): Record<CodePart["role"], string> => ({
  node: t`Runs`,
  subgraph: t`Runs a subgraph`,
  tool: t`Tool`,
  helper: t`May call`,
  edge: t`Conditional edge`,
});

function Part({ part: { role, name, library, source } }: { part: CodePart }) {
  const heading = headings()[role];
  return (
    <section className={forms.tight} aria-label={`${heading}: ${name}`}>
      <h3 className={styles.part}>
        {heading} {role !== "subgraph" && <code>{name === "<lambda>" ? "lambda" : name}</code>}
      </h3>
      {source ? (
        <Source {...source} />
      ) : (
        <p className={forms.hint}>
          {role === "subgraph" ? (
            t`It isn’t drawn, and runs as one step. The timeline shows the steps inside it.`
          ) : (
            <Ticks text={t`This comes from the library ${{ library: `\`${library}\`` }}.`} />
          )}
        </p>
      )}
    </section>
  );
}

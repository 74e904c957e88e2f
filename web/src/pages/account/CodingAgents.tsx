import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { builderSnippets } from "@/model/mcp";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { Group } from "@/ui";
import { SnippetTabs } from "@/ui/Copyable";
import rows from "@/ui/rows.module.css";
import styles from "./CodingAgents.module.css";

export function CodingAgents() {
  const { id, hasSeveral } = useWorkspaces();
  return (
    <Group title={t`Connect a coding agent`}>
      <div className={styles.body}>
        <div className={rows.about}>
          <p>
            <Trans>
              Over MCP, an agent can read, check, save and try your workflows, and an open canvas
              follows its saves. It gets no tool to publish or to approve. Put one of your tokens in
              the environment variable <code>GRAPHWRIGHT_API_TOKEN</code>.
            </Trans>
          </p>
        </div>
        <SnippetTabs snippets={builderSnippets(location.origin, hasSeveral ? id : undefined)} />
      </div>
    </Group>
  );
}

import { t } from "@lingui/core/macro";
import { allNodes, statePath } from "@/model/graphs";
import { scopeOf } from "@/model/runPaths";
import { revealNode } from "@/stores/editor";
import { useView } from "@/stores/view";
import styles from "./StatePanel.module.css";

/** The nodes that write a field and those that read it, in every graph that shares it. */
export function FieldUsers({ name }: { name: string }) {
  const { location, outlines, path: openPath } = useView();
  if (!location) return null;
  const { owner, ownPath } = location;
  const scope = statePath(owner, ownPath);
  const outerPath = openPath.slice(0, openPath.length - ownPath.length).replace(/([^/])$/, "$1/");
  const users = (use: "reads" | "writes") => {
    const found = allNodes(owner).filter(
      ({ path }) =>
        outlines.get(path)?.[use].includes(name) && statePath(owner, scopeOf(path)) === scope,
    );
    if (!found.length) return t`No node`;
    return found.map(({ path, node }) => (
      <button key={path} type="button" title={path} onClick={() => revealNode(outerPath + path)}>
        {node.title || node.id}
      </button>
    ));
  };
  // What a program's node does with its fields shows only when it runs.
  const isSure = ![...outlines.values()].some(({ unnamed }) => unnamed?.includes(name));
  return (
    <dl className={styles.users}>
      <dt>{isSure ? t`Written by` : t`May write`}</dt>
      <dd data-tone="paused">{users("writes")}</dd>
      <dt>{isSure ? t`Read by` : t`May read`}</dt>
      <dd data-tone="accent">{users("reads")}</dd>
    </dl>
  );
}

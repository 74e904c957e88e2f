/** Renames, the switch of branches, and one-click fixes. */
import { t } from "@lingui/core/macro";
import type { Diagnostic, Fix } from "@/api/types";
import { END, type BranchMode } from "@/model/document";
import type { SettingPath } from "@/model/edits";
import { joinPath } from "@/model/graphs";
import { openGraph, select, useEditor } from "@/stores/editor";
import { useView } from "@/stores/view";
import { requestEdit, tryEdit } from "./serverEdit";

const renaming = (name: string) => ({ title: t`Rename it to “${name}”?`, action: t`Rename` });

export async function renameNode(key: string, id: string): Promise<void> {
  const { path } = useView.getState();
  const [from, to] = [joinPath(path, key), joinPath(path, id)];
  const follow = (other: string) =>
    `${other}/`.startsWith(`${from}/`) ? to + other.slice(from.length) : other;
  const around = (apply: () => void) => {
    const { breakpoints, graphPath, selection } = useEditor.getState();
    apply();
    useEditor.setState({ breakpoints: breakpoints.map(follow) });
    if (graphPath === path && selection.includes(key)) select([id]);
  };
  await requestEdit({ kind: "rename_node", old: key, new: id }, { ...renaming(id), around });
}

export async function renameField(old: string, name: string): Promise<void> {
  const isRenamed = await requestEdit({ kind: "rename_field", old, new: name }, renaming(name));
  if (isRenamed && useEditor.getState().field === old) useEditor.setState({ field: name });
}

export async function renamePort(node: string, setting: SettingPath, name: string): Promise<void> {
  await requestEdit(
    { kind: "rename_port", node, setting: [...setting], new: name },
    renaming(name),
  );
}

export async function renameOpenExit(old: string, name: string): Promise<void> {
  if (await requestEdit({ kind: "rename_exit", old, new: name }, renaming(name)))
    select([`${END}:${name}`]);
}

export function switchBranches(mode: BranchMode): Promise<boolean> {
  const title =
    mode === "independent" ? t`Make branches independent?` : t`Run branches in lockstep?`;
  return tryEdit({ kind: "set_branches", mode }, { title, action: t`Switch` });
}

export function applyFix(diagnostic: Diagnostic, { title }: Fix): Promise<boolean> {
  openGraph(diagnostic.graph);
  return tryEdit(
    { kind: "fix", diagnostic: { ...diagnostic, fixes: [] }, title },
    { title: t`Apply this fix?`, action: t`Apply the fix` },
  );
}

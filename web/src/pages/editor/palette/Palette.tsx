import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { Toolbar } from "radix-ui";
import { functionsQuery } from "@/api/project";
import type { NodeTypeInfo } from "@/api/types";
import { addNode, defaultPlacement } from "@/commands/add";
import { addFunction } from "@/commands/functions";
import { COMMANDS, runCommand, shortcutOf } from "@/commands/registry";
import { camera } from "@/stores/camera";
import { callsFunction } from "@/stores/catalog";
import { useView } from "@/stores/view";
import { Tooltip } from "@/ui";
import { TypeIcon } from "../node-types/TypeIcon";
import { FunctionPopover } from "../project/FunctionList";
import styles from "./Palette.module.css";
import { TYPE_DRAG, useTypeGroups } from "./typeGroups";

export function Palette() {
  const groups = useTypeGroups();
  const isLocked = useView((view) => view.lock !== null);
  return (
    <Toolbar.Root className={styles.palette} orientation="vertical" aria-label={t`Node palette`}>
      <Tooltip
        content={t`Search for a node to add`}
        shortcut={shortcutOf(COMMANDS.add)}
        side="right"
      >
        <Toolbar.Button
          className={styles.add}
          aria-label={t`Add a node`}
          disabled={isLocked}
          onClick={() => runCommand("add")}
        >
          <Plus size={16} aria-hidden />
        </Toolbar.Button>
      </Tooltip>
      {groups.map(([category, types]) => (
        <div key={category} className={styles.group} role="group" aria-label={category}>
          {types.map((info) => (
            <TypeButton key={info.type} info={info} isLocked={isLocked} />
          ))}
        </div>
      ))}
    </Toolbar.Root>
  );
}

/** Adds a node of its type. For a type that calls a function, it lists the project's functions first. */
function TypeButton({ info, isLocked }: { info: NodeTypeInfo; isLocked: boolean }) {
  const { data: project } = useQuery({ ...functionsQuery, enabled: callsFunction(info) });
  const hasList = callsFunction(info) && project?.folder !== null;
  const button = (
    <Toolbar.Button
      className={styles.type}
      data-type={info.type}
      disabled={isLocked}
      draggable={!isLocked}
      onDragStart={({ dataTransfer }) => {
        dataTransfer.setData(TYPE_DRAG, info.type);
        dataTransfer.effectAllowed = "copy";
      }}
      onClick={() => {
        if (hasList) return;
        addNode(info, defaultPlacement());
        camera()?.focus();
      }}
    >
      <TypeIcon type={info.type} size={24} />
      {info.title}
    </Toolbar.Button>
  );
  if (!hasList)
    return (
      <Tooltip content={info.description} side="right">
        {button}
      </Tooltip>
    );
  return (
    <FunctionPopover
      trigger={button}
      side="right"
      onPick={(chosen) => {
        addFunction(chosen, defaultPlacement());
        camera()?.focus();
      }}
    />
  );
}

import { t } from "@lingui/core/macro";
import { addExit, addNode, addNote } from "@/commands/add";
import { canAddExit } from "@/commands/editing";
import { addFunction } from "@/commands/functions";
import { addWire } from "@/commands/wires";
import { END, makeEdge } from "@/model/document";
import { camera } from "@/stores/camera";
import type { Placement } from "@/stores/editor";
import { TypeIcon } from "../node-types/TypeIcon";
import { useFunctionItems } from "../project/FunctionList";
import { SearchDialog } from "../search/SearchDialog";
import type { SearchItem } from "../search/SearchList";
import { useTypeGroups } from "./typeGroups";

export function QuickAdd({ placement, onClose }: { placement: Placement; onClose: () => void }) {
  const { at, from, to, wire } = placement;
  const choose = (action: () => void) => () => {
    onClose();
    camera()?.focus();
    action();
  };
  const items: SearchItem[] = useTypeGroups().flatMap(([group, types]) =>
    types.map((info) => ({
      id: info.type,
      group,
      label: info.title,
      keywords: `${info.type} ${info.category} ${info.description}`,
      description: info.description,
      icon: <TypeIcon type={info.type} />,
      onSelect: choose(() => addNode(info, placement)),
    })),
  );
  const functions = useFunctionItems((chosen) => choose(() => addFunction(chosen, placement))());
  items.push(...functions.map((item) => ({ ...item, group: t`Your functions` })));
  const offer = (label: string, description: string, action: () => void) =>
    items.push({
      id: `+${label}`,
      group: t`Other`,
      label,
      description,
      icon: <TypeIcon type={undefined} />,
      onSelect: choose(action),
    });
  if (from)
    offer(t`End`, t`Finish this branch.`, () => addWire(makeEdge(from.source, from.port, END)));
  if (canAddExit() && !to && !wire)
    offer(t`Named exit`, t`Leave the subgraph by a separate port.`, () => addExit(placement));
  if (!from && !to && !wire) offer(t`Note`, t`A sticky note on the canvas.`, () => addNote(at));

  return (
    <SearchDialog
      label={t`Add a node`}
      items={items}
      at={at && camera()?.toScreen(at)}
      onClose={onClose}
    />
  );
}

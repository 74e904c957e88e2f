import { t } from "@lingui/core/macro";
import type { NodeProps } from "@xyflow/react";
import { DatabaseZap, Maximize2, RotateCw, Timer } from "lucide-react";
import { memo } from "react";
import { canOpen, openNode } from "@/commands/selection";
import { joinPath } from "@/model/graphs";
import { useTypeInfo } from "@/stores/catalog";
import { toggleBreakpoint, useEditor } from "@/stores/editor";
import { useInFailedLoop, useNodeActivity } from "@/stores/run";
import { useView } from "@/stores/view";
import { statusTone, StatusIcon } from "@/ui/Status";
import { ProblemMark } from "../diagnostics/ProblemMark";
import { cardTitle } from "../node-types/titles";
import { TypeIcon } from "../node-types/TypeIcon";
import { FIELD_TONES, useFieldUse } from "../state/fieldUse";
import { CardBody } from "./CardBody";
import { CardTags, StreamBubble } from "./CardActivity";
import type { CardNode } from "./elements";
import styles from "./NodeCard.module.css";
import { InputPort, OutputPort } from "./Ports";

const CardContent = memo(function CardContent({
  data: { card },
  isConnectable,
}: Pick<NodeProps<CardNode>, "data" | "isConnectable">) {
  const { id, type, title, retry, timeout, cache } = card.node ?? { id: card.key, type: "" };
  const info = useTypeInfo(type);
  const path = useView((view) => joinPath(view.path, id));
  const activity = useNodeActivity(useView((view) => joinPath(view.runScope, id)));
  const isInFailedLoop = useInFailedLoop(path);
  const hasBreakpoint = useEditor((state) => state.breakpoints.includes(path));
  const isPlanned = useView((view) => view.location?.isPlanned);
  const fieldUse = useFieldUse(id);
  const runTone = isInFailedLoop ? "danger" : activity && statusTone(activity.status);
  const tone = fieldUse ? FIELD_TONES[fieldUse] : runTone;

  return (
    <div
      className={styles.card}
      data-tone={tone}
      data-status={activity?.status}
      data-looping={isInFailedLoop || undefined}
      data-unknown={!info || undefined}
      data-dimmed={fieldUse === "none" || undefined}
    >
      <CardTags activity={activity} fieldUse={fieldUse} isInFailedLoop={isInFailedLoop} />
      <div className={styles.header}>
        <TypeIcon type={type} />
        <div className={styles.names}>
          <strong title={cardTitle(card)}>{cardTitle(card)}</strong>
          <span>
            {retry && <RotateCw size={10} role="img" aria-label={t`Retries after an error`} />}
            {timeout && <Timer size={10} role="img" aria-label={t`Has a time limit`} />}
            {cache && <DatabaseZap size={10} role="img" aria-label={t`Caches its result`} />}
            {info?.title ?? t`Unknown type “${type}”`}
            {title && title !== id && ` · ${id}`}
          </span>
        </div>
        <ProblemMark path={path} />
        {card.node && canOpen(card.node) && (
          <button
            type="button"
            className={`${styles.open} nodrag`}
            tabIndex={-1}
            aria-label={t`Open ${id}`}
            title={t`Open its graph`}
            onClick={(event) => {
              event.stopPropagation();
              openNode(card.key);
            }}
          >
            <Maximize2 size={13} aria-hidden />
          </button>
        )}
        {activity && <StatusIcon status={activity.status} size={16} />}
      </div>
      <CardBody shape={card.shape} taken={activity?.ports} />
      {!isPlanned && (
        <button
          type="button"
          className={`${styles.breakpoint} nodrag`}
          tabIndex={-1}
          aria-label={t`Breakpoint before ${id}`}
          aria-pressed={hasBreakpoint}
          title={hasBreakpoint ? t`Remove the breakpoint` : t`Pause before this node`}
          onClick={(event) => {
            event.stopPropagation();
            toggleBreakpoint(path);
          }}
        />
      )}
      <InputPort card={card} isConnectable={isConnectable} />
      {card.shape.ports.map((port) => (
        <OutputPort key={port.name} port={port} isConnectable={isConnectable} />
      ))}
      {activity && <StreamBubble activity={activity} />}
    </div>
  );
});

/** React Flow renders this on every frame of a drag; the content doesn't depend on the position. */
export function NodeCard({ data, isConnectable }: NodeProps<CardNode>) {
  return <CardContent data={data} isConnectable={isConnectable} />;
}

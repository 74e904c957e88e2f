import clsx from "clsx";
import { memo } from "react";
import type { Graph } from "@/model/document";
import { LANE, sketchGraph, type SketchNode } from "@/model/sketch";
import { typeIcon, typeTone } from "@/ui/typeLooks";
import styles from "./Thumbnail.module.css";

/** With more nodes, each would be too small to see. */
const MAX_NODES = 24;
const COLUMN = 46;
const ROW = 38;
const HALF = 13;
const DOT = 3.5;

const centre = ({ column, row }: SketchNode) => ({ x: column * COLUMN, y: row * ROW });
const reach = ({ type }: SketchNode) => (type === "terminal" ? DOT : HALF);

function edgePath(from: SketchNode, to: SketchNode): string {
  const [a, b] = [centre(from), centre(to)];
  if (b.x <= a.x) {
    const low = Math.max(a.y, b.y) + HALF + 18;
    return `M${a.x + 4} ${a.y + HALF} C${a.x + 4} ${low} ${b.x - 4} ${low} ${b.x - 4} ${b.y + HALF}`;
  }
  const [start, end] = [a.x + reach(from), b.x - reach(to)];
  const middle = (start + end) / 2;
  return `M${start} ${a.y} C${middle} ${a.y} ${middle} ${b.y} ${end} ${b.y}`;
}

export const Thumbnail = memo(function Thumbnail({
  graph,
  className,
}: {
  graph: Graph;
  className?: string;
}) {
  const { nodes, edges, columns, rows } = sketchGraph({
    ...graph,
    nodes: graph.nodes.slice(0, MAX_NODES),
  });
  const span = (columns - 1) * COLUMN;
  const width = Math.max(span + 40, 250);
  const height = Math.max(rows * ROW + 24, 90);
  return (
    <svg
      className={clsx(styles.thumbnail, className)}
      viewBox={`${(span - width) / 2} ${-height / 2} ${width} ${height}`}
      aria-hidden
    >
      {edges.map(({ from, to }, index) => (
        <path key={index} className={styles.edge} d={edgePath(from, to)} />
      ))}
      {nodes.map((node) => {
        const { x, y } = centre(node);
        if (node.type === "terminal")
          return <circle key={node.id} cx={x} cy={y} r={DOT} className={styles.dot} />;
        if (node.type === LANE)
          return (
            <path key={node.id} className={styles.edge} d={`M${x - HALF} ${y} h${HALF * 2}`} />
          );
        const Icon = typeIcon(node.type);
        return (
          <g key={node.id} className={styles.node} data-tone={typeTone(node.type)}>
            <rect x={x - HALF} y={y - HALF} width={HALF * 2} height={HALF * 2} rx={7} />
            <Icon x={x - 6.5} y={y - 6.5} size={13} />
          </g>
        );
      })}
    </svg>
  );
});

/** A graph from top to bottom, so that it can be read in a narrow panel. */
import { t } from "@lingui/core/macro";
import { createElement } from "react";
import {
  DEFAULT_PORT,
  END,
  ERROR_PORT,
  portOf,
  START,
  type Graph,
  type WorkflowNode,
} from "@/model/document";
import type { Point } from "@/model/geometry";
import { groupBy } from "@/model/loops";
import { LANE, sketchGraph, type SketchNode } from "@/model/sketch";
import { typeIcon, typeTone } from "../typeLooks";
import styles from "./GraphView.module.css";

/** The width of a place stretches with the picture. Heights are in pixels, as in the stylesheet. */
const PLACE = 150;
const CARD = 138;
const MARGIN = 16;
const LEVEL = 80;
const HALF = { card: 23, terminal: 11 };

const halfOf = ({ type }: SketchNode) => (type === "terminal" ? HALF.terminal : HALF.card);

/** A model may have written anything as a title. */
export const titleOf = ({ id, title }: WorkflowNode): string =>
  typeof title === "string" && title ? title : id;

export const terminalName = (id: string): string =>
  id === START ? t`Start` : id === END ? t`End` : id.replace(/^END:/, "");

export function GraphPicture({ graph, onPick }: { graph: Graph; onPick: (id: string) => void }) {
  const { nodes, edges, columns, rows } = sketchGraph(graph);
  const [width, height] = [rows * PLACE + 2 * MARGIN, (columns - 1) * LEVEL + 56];
  const at = ({ column, row }: SketchNode) => ({
    x: width / 2 + row * PLACE,
    y: column * LEVEL + 24,
  });
  const across = (x: number) => `${(x / width) * 100}%`;

  const wires = [...groupBy(edges, ({ from, to }) => `${from.id} ${to.id}`)].map(([key, same]) => {
    const { from, to } = same[0]!;
    const ports = same.map(({ edge }) => String(portOf(edge)));
    const isBack = to.column <= from.column;
    const label = from.type === LANE || ports.join() === DEFAULT_PORT ? "" : ports.join(", ");
    const line = isBack ? backWire(at(from), at(to)) : downWire(from, at(from), to, at(to));
    return { key, label, isBack, isError: ports.join() === ERROR_PORT, ...line };
  });

  return (
    <div className={styles.picture} role="group" aria-label={t`Picture of the steps`}>
      <div style={{ height, minWidth: width * 0.75, maxWidth: width * 1.3 }}>
        <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" aria-hidden>
          {wires.map(({ key, path, arrow, isBack, isError }) => (
            <g key={key} data-error={isError}>
              <path className={styles.wire} d={path} strokeDasharray={isBack ? "4 3" : undefined} />
              <path d={arrow} />
            </g>
          ))}
        </svg>
        {wires
          .filter(({ label }) => label)
          .map(({ key, label, middle }) => (
            <span
              key={key}
              className={styles.port}
              style={{ left: across(middle.x), top: middle.y, translate: middle.translate }}
            >
              {label}
            </span>
          ))}
        {nodes.map((place) => {
          const style = { left: across(at(place).x), top: at(place).y };
          const node = graph.nodes.find(({ id }) => id === place.id);
          if (place.type === LANE) return null;
          if (!node)
            return (
              <span key={place.id} className={styles.terminal} style={style}>
                {terminalName(place.id)}
              </span>
            );
          return (
            <button
              key={place.id}
              type="button"
              className={styles.card}
              style={{ ...style, width: across(CARD) }}
              data-tone={typeTone(node.type)}
              onClick={() => onPick(node.id)}
            >
              {createElement(typeIcon(node.type), { size: 14, "aria-hidden": true })}
              <span>{titleOf(node)}</span>
            </button>
          );
        })}
      </div>
    </div>
  );
}

/* eslint-disable lingui/no-unlocalized-strings -- SVG paths and CSS values */
function downWire(from: SketchNode, a: Point, to: SketchNode, b: Point) {
  const [top, bottom] = [a.y + halfOf(from), b.y - halfOf(to)];
  const [y, isLane] = [(top + bottom) / 2, to.type === LANE];
  const end = isLane ? `V${b.y + HALF.card}` : "";
  return {
    path: `M${a.x} ${top}C${a.x} ${y} ${b.x} ${y - 6} ${b.x} ${bottom - 4}${end}`,
    arrow: isLane ? "" : `M${b.x} ${bottom}l-3.5 -6h7z`,
    middle: { x: (a.x + b.x) / 2, y: y - 3, translate: undefined },
  };
}

/** It runs up beside the cards, on the outer side of its first. */
function backWire(a: Point, b: Point) {
  const side = a.x < b.x ? -1 : 1;
  const [start, end] = [a.x + (side * CARD) / 2, b.x + (side * CARD) / 2];
  const x = side * Math.max(side * start, side * end) + side * 8;
  return {
    path: `M${start} ${a.y + 6}H${x}V${b.y - 6}H${end}`,
    arrow: `M${end} ${b.y - 6}l${side * 6} -3.5v7z`,
    // A label at the picture's edge runs inwards.
    middle: { x, y: a.y - LEVEL / 2, translate: side < 0 ? "-8px -50%" : "calc(8px - 100%) -50%" },
  };
}

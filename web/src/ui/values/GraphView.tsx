/** A workflow document as a picture, and then in words. A person may approve it, so nothing in it is left out. */
import { t } from "@lingui/core/macro";
import { createElement, useRef, type ComponentType } from "react";
import {
  DEFAULT_PORT,
  isRecord,
  portOf,
  START,
  type Graph,
  type Json,
  type JsonObject,
  type WorkflowEdge,
  type WorkflowNode,
} from "@/model/document";
import { isGraph } from "@/model/graphs";
import { typeIcon, typeTone } from "../typeLooks";
import { PAGE, usePaged } from "../usePaged";
import { GraphPicture, terminalName, titleOf } from "./GraphPicture";
import styles from "./GraphView.module.css";
import { IsLiteral } from "./literal";

// A card leads to its settings, so those must be on the first page.
const MOST_DRAWN = { nodes: PAGE, edges: 150 };

interface GraphViewProps {
  graph: Graph;
  /** Shows named values exactly. It is a prop, since importing it would be circular. */
  Values: ComponentType<{ values: JsonObject }>;
}

const without = (whole: object, ...keys: string[]) =>
  Object.fromEntries<Json>(Object.entries(whole).filter(([key]) => !keys.includes(key)));

export function GraphView(props: GraphViewProps) {
  return (
    <IsLiteral value>
      <Steps {...props} />
    </IsLiteral>
  );
}

function Steps({ graph, Values }: GraphViewProps) {
  const list = useRef<HTMLOListElement>(null);
  const { shown, more } = usePaged(graph.nodes);
  const isDrawn = graph.nodes.length <= MOST_DRAWN.nodes && graph.edges.length <= MOST_DRAWN.edges;
  const fields = Object.entries(graph.state ?? {}).map(([name, field]): [string, Json] => [
    name,
    Object.keys(field).length > 1 ? without(field) : field.type,
  ]);
  const { workflows, ...rest } = without(graph, "format", "nodes", "edges", "state", "terminals");
  const reveal = (id: string) => {
    const item = list.current?.children[graph.nodes.findIndex((node) => node.id === id)];
    if (!(item instanceof HTMLElement)) return;
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "center" });
  };
  return (
    <div className={styles.graph}>
      {isDrawn ? (
        <GraphPicture graph={graph} onPick={reveal} />
      ) : (
        <>
          <p>{t`This graph is too large to draw here.`}</p>
          <Next graph={graph} source={START} lead={t`First`} />
        </>
      )}
      <ol ref={list} className={styles.steps} aria-label={t`The steps’ settings`}>
        {shown.map((node, index) => (
          <li key={index} tabIndex={-1}>
            <div className={styles.name} data-tone={typeTone(node.type)}>
              {createElement(typeIcon(node.type), { size: 14, "aria-hidden": true })}
              <strong>{titleOf(node)}</strong>
              <code>{titleOf(node) === node.id ? node.type : `${node.id} · ${node.type}`}</code>
            </div>
            <Settings node={node} Values={Values} />
            <Next graph={graph} source={node.id} lead={t`Next`} />
          </li>
        ))}
      </ol>
      {more}
      <div className={styles.whole}>
        <Values
          values={{ ...rest, ...(fields.length > 0 && { state: Object.fromEntries(fields) }) }}
        />
        {workflows !== undefined && (
          <IsLiteral value={false}>
            <Values values={{ workflows }} />
          </IsLiteral>
        )}
      </div>
    </div>
  );
}

function Settings({ node, Values }: { node: WorkflowNode } & Pick<GraphViewProps, "Values">) {
  const config = isRecord(node.config) ? node.config : {};
  const inner = isGraph(config.graph) ? config.graph : undefined;
  const parts = [
    inner ? without(config, "graph") : (config as JsonObject),
    without(node, "id", "type", "title", "position", "config"),
  ];
  return (
    <>
      {parts.map(
        (values, index) => Object.keys(values).length > 0 && <Values key={index} values={values} />,
      )}
      {inner && <Steps graph={inner} Values={Values} />}
    </>
  );
}

function Next({ graph, source, lead }: { graph: Graph; source: string; lead: string }) {
  const words = (edge: WorkflowEdge) => {
    const target = graph.nodes.find(({ id }) => id === edge.target);
    const name = target ? titleOf(target) : terminalName(edge.target);
    return portOf(edge) === DEFAULT_PORT ? name : `${name} (${portOf(edge)})`;
  };
  const edges = graph.edges.filter((edge) => edge.source === source);
  return edges.length > 0 && <small>{`${lead}: ${edges.map(words).join(", ")}`}</small>;
}

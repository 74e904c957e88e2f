import { EMPTY_LOG, foldEvents } from "@/model/runLog";
import { scopeOf, splitScope } from "@/model/runPaths";

function scopeKey(node) {
  const { owner, item } = splitScope(scopeOf(node));
  return owner && `${owner.replace(/\.[^/]*$/, "")}~${item ?? ""}~`;
}

/** Numbers `[type, node?, data?, ms?]` rows into events. A node's visit id is its path unless given. */
export function events(rows, after = 0) {
  return rows.map(([type, node, data = {}, ms = 0], index) => ({
    run: "r",
    seq: after + index + 1,
    time: new Date(ms).toISOString(),
    type,
    ...(node && { node }),
    data: node ? { visit: node, scope: scopeKey(node), step: 1, ...data } : data,
  }));
}

export const finished = (more = {}) => ({
  writes: {},

  ports: ["out"],
  cached: false,
  attempts: 1,
  ...more,
});

export const fold = (rows, log = EMPTY_LOG) => foldEvents(log, events(rows, log.seq));

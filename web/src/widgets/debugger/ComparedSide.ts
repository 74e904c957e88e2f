import { api, ApiError } from "@/api";
import type { Run } from "@/api/types";
import { inheritedVisits } from "@/model/runInheritance";
import type { Visit } from "@/model/runVisit";
import { loadLog } from "./loadLog";

/** All that a comparison shows of one run. */
export async function loadSide(id: string) {
  const [run, { document }, state] = await Promise.all([
    api.run(id),
    api.runDocument(id),
    api.runState(id),
  ]);
  const { own, inherited } = await loadVisits(run);
  return { run, document, state, own, inherited: new Set(inherited) };
}

export type Side = Awaited<ReturnType<typeof loadSide>>;

async function loadVisits(run: Run): Promise<{ own: Visit[]; inherited: Visit[] }> {
  const own = [...(await loadLog(run.id)).visits.values()];
  const source = run.forked_from && (await api.run(run.forked_from).catch(unlessDeleted));
  if (!source) return { own, inherited: [] };
  const [earlier, { document }, startId] = await Promise.all([
    loadVisits(source),
    api.runDocument(source.id),
    run.forked_at === null ? undefined : visitOfEvent(source.id, run.forked_at),
  ]);
  const start = earlier.own.find(({ id }) => id === startId);
  return {
    own,
    inherited: inheritedVisits([...earlier.inherited, ...earlier.own], own, start, document),
  };
}

async function visitOfEvent(runId: string, seq: number): Promise<string | undefined> {
  const [event] = (await api.runEvents(runId, seq - 1, 1)).items;
  return event && "node" in event ? event.data.visit : undefined;
}

function unlessDeleted(error: unknown): null {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}

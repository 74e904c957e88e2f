/** A fork's log begins in the middle. The visits before that are those of its source. */
import type { WorkflowDocument } from "./document";
import { groupBy } from "./loops";
import { following, sourcesOf } from "./runBranches";
import { graphOfScope, hasIndependentBranches } from "./runDocument";
import { holderOf, scopeOf } from "./runPaths";
import type { Visit } from "./runVisit";

/**
 * Of the source's visits in one scope, those that a fork's visits take the place of or come before.
 * Undefined in lockstep, where the step's number tells.
 */
export function visitsRunAgain(
  source: readonly Visit[],
  isInFork: (visit: Visit) => boolean,
  document: WorkflowDocument | null,
): Set<Visit> | undefined {
  const scope = scopeOf(source[0]?.node ?? "");
  const graph = graphOfScope(document, scope);
  const isIndependent = document && graph && hasIndependentBranches(document, scope);
  return isIndependent ? following(sourcesOf(source, graph), isInFork) : undefined;
}

export function firstStep(visits: readonly Visit[]): number {
  return visits.reduce((first, { step }) => Math.min(first, step), Infinity);
}

/**
 * The source's visits that a fork builds on and doesn't run again. `start` is the source's visit at
 * which the fork began. Without it, the fork began at its own first top-level step. `document` is the
 * source's.
 */
export function inheritedVisits(
  source: readonly Visit[],
  fork: readonly Visit[],
  start?: Visit,
  document: WorkflowDocument | null = null,
): Visit[] {
  const byScope = (visits: readonly Visit[]) => groupBy(visits, ({ scopeKey }) => scopeKey);
  const [sourceScopes, forkScopes] = [byScope(source), byScope(fork)];
  const scopesInside = groupBy([...sourceScopes.keys()].filter(Boolean), holderOf);
  const forkIds = new Set(fork.map(({ id }) => id));
  const forkPaths = new Set(fork.map(({ scopeKey, node }) => holderOf(scopeKey) + scopeOf(node)));
  const leadsToStart = ({ id }: Visit) => `${start?.id}~`.startsWith(`${id}~`);

  function within(scopeKey: string): Visit[] {
    const [visits = [], own = []] = [sourceScopes.get(scopeKey), forkScopes.get(scopeKey)];
    const begins = visits.find(leadsToStart)?.step ?? firstStep(own);
    const again = visitsRunAgain(
      visits,
      (one) => leadsToStart(one) || forkIds.has(one.id),
      document,
    );
    return visits.flatMap((visit) => {
      const inner = scopesInside.get(visit.id) ?? [];
      if (leadsToStart(visit)) return visit === start ? [] : inner.filter(isKept).flatMap(within);
      if (forkIds.has(visit.id)) return [];
      const isFinishedSibling =
        visit.step === begins && visit.ports.length > 0 && own.some(({ started }) => started);
      const isInherited = again
        ? !again.has(visit) && visit.ports.length > 0
        : visit.step < begins || isFinishedSibling;
      return isInherited ? [visit, ...inner.flatMap(within)] : [];
    });
  }

  /** False for an item that the fork began anew, with other inputs. */
  function isKept(scopeKey: string): boolean {
    const path = scopeOf(sourceScopes.get(scopeKey)?.[0]?.node ?? "");
    return forkScopes.has(scopeKey) || !forkPaths.has(holderOf(scopeKey) + path);
  }

  return start || fork.length > 0 ? within("") : [];
}

import { queryOptions, skipToken, useQuery } from "@tanstack/react-query";
import { liveQuery, publishing, versionQuery } from "@/api/publishing";
import { flushSave } from "@/stores/document";

/** The draft as it would be published. Asked for afresh each time that a dialog opens. */
export const draftQuery = (workflow: string) =>
  queryOptions({
    queryKey: ["standalone", workflow],
    queryFn: async () => {
      if (!(await flushSave())) throw new Error("Your latest edits aren’t saved yet.");
      return publishing.draft(workflow);
    },
    gcTime: 0,
    refetchOnWindowFocus: false,
  });

/** The live version's number and document. Null if none is live, and undefined until it is known. */
export function useLive(workflow: string) {
  const number = useQuery(liveQuery(workflow)).data;
  const query = versionQuery(workflow, number ?? 0);
  const document = useQuery({ ...query, queryFn: number ? query.queryFn : skipToken }).data;
  return number ? document && { number, document } : number === null ? null : undefined;
}

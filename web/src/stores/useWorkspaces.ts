import { useQuery } from "@tanstack/react-query";
import { workspacesQuery } from "@/api/workspaces";
import { useSession } from "./session";

/** The account's workspaces. While it has only one, nothing in the editor speaks of them. */
export function useWorkspaces() {
  const id = useSession((state) => state.workspace);
  const { data: all = [] } = useQuery(workspacesQuery);
  return { id, all, current: all.find((each) => each.id === id), hasSeveral: all.length > 1 };
}

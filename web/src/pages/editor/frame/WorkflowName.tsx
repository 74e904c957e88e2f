import { produce } from "immer";
import { useState, type ComponentProps } from "react";
import { commit, useDocument } from "@/stores/document";
import { Input } from "@/ui";

/** The workflow's name. A workflow needs a name, so the old one is kept while the box is empty. */
export function WorkflowName(props: ComponentProps<typeof Input>) {
  const name = useDocument((state) => state.document?.name ?? "");
  const [blank, setBlank] = useState<string>();
  const change = (typed: string) => {
    const { document } = useDocument.getState();
    setBlank(typed.trim() ? undefined : typed);
    if (document && typed.trim())
      commit(
        produce(document, (draft) => void (draft.name = typed)),
        "name",
      );
  };
  return (
    <Input
      {...props}
      value={blank ?? name}
      onChange={({ target }) => change(target.value)}
      onBlur={() => setBlank(undefined)}
    />
  );
}

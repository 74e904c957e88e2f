import { t } from "@lingui/core/macro";
import type { UseQueryResult } from "@tanstack/react-query";
import { Maximize2 } from "lucide-react";
import { useState } from "react";
import type { SourceCode } from "@/api/project";
import { Dialog, IconButton, Loaded } from "@/ui";
import { preloadable } from "@/ui/preloadable";
import styles from "./project.module.css";

const PythonView = preloadable(async () => (await import("../code/PythonView")).PythonView);

/** Code from the project, with its file and line. `query` is any that gives such code, as `sourceQuery` does. */
export function SourceView({ query }: { query: UseQueryResult<SourceCode> }) {
  return <Loaded query={query}>{(source) => <Source {...source} />}</Loaded>;
}

export function Source({ file, line, text }: SourceCode) {
  const [isLarge, setLarge] = useState(false);
  const place = t`${file}, line ${line}`;
  const code = <PythonView text={text} label={t`Source in ${file}`} startsAt={line} />;
  return (
    <figure className={styles.source}>
      <figcaption>
        <span>{place}</span>
        <IconButton
          icon={Maximize2}
          size="sm"
          label={t`Enlarge the source`}
          onClick={() => setLarge(true)}
        />
      </figcaption>
      {code}
      {isLarge && (
        <Dialog title={place} width={860} onClose={() => setLarge(false)}>
          <div className={styles.large}>{code}</div>
        </Dialog>
      )}
    </figure>
  );
}

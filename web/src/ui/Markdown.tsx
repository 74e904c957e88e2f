import { lazy, memo, Suspense } from "react";
import styles from "./Markdown.module.css";

const MarkdownBody = lazy(() => import("./MarkdownBody"));

/** Text that can't be trusted, such as a model's: it runs no script and loads nothing. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className={styles.markdown}>
      <Suspense fallback={<p>{text}</p>}>
        <MarkdownBody text={text} />
      </Suspense>
    </div>
  );
});

import { memo } from "react";
import styles from "./Markdown.module.css";
import { preloadable } from "./preloadable";

const MarkdownBody = preloadable(
  async () => (await import("./MarkdownBody")).default,
  ({ text }) => <p>{text}</p>,
);

/** Text that can't be trusted, such as a model's: it runs no script and loads nothing. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className={styles.markdown}>
      <MarkdownBody text={text} />
    </div>
  );
});

import styles from "./values.module.css";

/** The Python type of a marked value, without its module. */
export function TypeLabel({ type }: { type: string }) {
  return (
    <code className={styles.type} title={type}>
      {type.split(/[:.]/).at(-1)}
    </code>
  );
}

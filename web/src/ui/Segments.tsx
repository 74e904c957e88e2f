import { useId } from "react";
import type { Option } from "./Input";
import styles from "./Segments.module.css";

interface SegmentsProps<Value extends string> {
  label: string;
  options: readonly Option<Value>[];
  /** Until there is one, the form around it is invalid. */
  value: Value | undefined;
  onChange: (value: Value) => void;
  size?: "sm";
}

/** One choice among a few, with all of them in sight. */
export function Segments<Value extends string>(props: SegmentsProps<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={props.label} className={styles.all} data-size={props.size}>
      {props.options.map(({ value, label }) => (
        <label key={value}>
          <input
            type="radio"
            required
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {label}
        </label>
      ))}
    </div>
  );
}

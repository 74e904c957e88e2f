import { plural, t } from "@lingui/core/macro";
import { diffWordsWithSpace } from "diff";
import { useMemo } from "react";
import type { FieldDefinition, Fields, Json, JsonObject } from "@/model/document";
import { isFile } from "@/model/files";
import { readMarks } from "@/model/marks";
import { changedValues, isObject, own, sameValue } from "@/model/values";
import { ValueView } from "@/ui/values";
import styles from "./StateDiff.module.css";

export function StateDiff({
  before,
  after,
  fields = {},
}: {
  before: JsonObject;
  after: JsonObject;
  fields?: Fields;
}) {
  const names = Object.keys({ ...changedValues(before, after), ...changedValues(after, before) });
  if (names.length === 0) return <p className={styles.none}>{t`Nothing changed.`}</p>;
  return (
    <dl className={styles.diff}>
      {names.map((name) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <ValueDiff
              before={own(before, name)}
              after={own(after, name)}
              field={own(fields, name)}
            />
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface ValueDiffProps {
  before: Json | undefined;
  after: Json | undefined;
  field?: FieldDefinition;
}

function ValueDiff({ before, after, field }: ValueDiffProps) {
  const words = useWordDiff(before, after);
  if (words)
    return (
      <div className={styles.words}>
        <Words parts={words} />
      </div>
    );
  const [was, now] = [readMarks(before), readMarks(after)];
  const [old, next] = [was?.content ?? before, now?.content ?? after];
  if (was?.type === now?.type && isObject(old) && isObject(next) && ![old, next].some(isFile))
    return <StateDiff before={old} after={next} />;
  const grew =
    Array.isArray(before) &&
    Array.isArray(after) &&
    sameValue(before, after.slice(0, before.length));
  const hadValue = before !== undefined && before !== null && before !== "";
  return (
    <>
      {grew && before.length > 0 && (
        <p className={styles.none}>
          {plural(
            { count: before.length },
            { one: "# unchanged, then:", other: "# unchanged, then:" },
          )}
        </p>
      )}
      {!grew && hadValue && (
        <del className={styles.side} data-tone="danger">
          <ValueView field={field} value={before} />
        </del>
      )}
      {after !== undefined && (
        <ins className={styles.side} data-tone="success">
          <ValueView field={field} value={grew ? after.slice(before.length) : after} />
        </ins>
      )}
    </>
  );
}

const MOST_EDITS = 400;

/** Null unless both are texts with enough in common for marked words to help. */
export function useWordDiff(before: Json | undefined, after: Json | undefined) {
  return useMemo(() => {
    if (typeof before !== "string" || typeof after !== "string") return null;
    const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
    const kept =
      parts?.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.length), 0) ??
      0;
    return parts && kept > Math.min(before.length, after.length) / 2 ? parts : null;
  }, [before, after]);
}

export function Words({ parts }: { parts: { value: string; added: boolean; removed: boolean }[] }) {
  return parts.map(({ value, added, removed }, index) => {
    if (added)
      return (
        <ins key={index} className={styles.word} data-tone="success">
          {value}
        </ins>
      );
    return removed ? (
      <del key={index} className={styles.word} data-tone="danger">
        {value}
      </del>
    ) : (
      value
    );
  });
}

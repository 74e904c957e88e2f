import { ph, plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMemo, useState, type ReactNode } from "react";
import type { FieldDefinition, Json } from "@/model/document";
import {
  compareRuns,
  sameResult,
  toldApart,
  type ComparedRow,
  type Pair,
} from "@/model/runCompare";
import { totalUsage } from "@/model/runUsage";
import { own } from "@/model/values";
import { Badge, StatusBadge, Switch, Time } from "@/ui";
import { statusOfRun } from "@/ui/Status";
import { formatDuration, shortId } from "@/ui/format";
import { usePaged } from "@/ui/usePaged";
import { ValueView } from "@/ui/values";
import type { Side } from "./ComparedSide";
import { StepRow } from "./ComparedSteps";
import styles from "./Comparison.module.css";
import { useWordDiff, Words } from "./StateDiff";

export function Comparison({ sides }: { sides: [Side, Side] }) {
  const [a, b] = sides;
  const names = Object.keys({ ...a.state, ...b.state });
  const differs = (name: string) => !sameResult(own(a.state, name), own(b.state, name));
  const same = names.filter((name) => !differs(name));
  const rows = useMemo(
    () =>
      compareRuns([...a.inherited, ...a.own], [...b.inherited, ...b.own], [a.document, b.document]),
    [a, b],
  );
  const [onlyDifferences, setOnlyDifferences] = useState(false);
  // A row starts open if something inside it differs.
  const [opened, setOpened] = useState<Record<string, boolean>>({});
  const visible = (
    rows: ComparedRow[],
    depth: number,
  ): { row: ComparedRow; depth: number; isOpen: boolean }[] =>
    rows
      .filter((row) => row.differs || !onlyDifferences)
      .flatMap((row) => {
        const isOpen =
          opened[row.key] ?? (row.pair.every(Boolean) && row.inside.some(({ differs }) => differs));
        return [{ row, depth, isOpen }, ...(isOpen ? visible(row.inside, depth + 1) : [])];
      });
  const steps = usePaged(visible(rows, 0));
  return (
    <>
      <table className={styles.table}>
        <thead>
          <tr>
            <td />
            {sides.map((side) => (
              <th key={side.run.id} scope="col">
                <Summary side={side} />
              </th>
            ))}
          </tr>
        </thead>
        <Group title={t`Final state`}>
          {names.filter(differs).map((name) => (
            <FieldRow
              key={name}
              name={name}
              field={own(b.document.state ?? {}, name)}
              values={[own(a.state, name), own(b.state, name)]}
            />
          ))}
          {same.length > 0 && (
            <tr>
              <th scope="row">{t`The same`}</th>
              <td colSpan={2} className={styles.quiet}>
                {same.join(", ")}
              </td>
            </tr>
          )}
        </Group>
        <Group
          title={t`Steps`}
          action={
            <label className={styles.option}>
              <Switch checked={onlyDifferences} onChange={setOnlyDifferences} />
              {t`Only differences`}
            </label>
          }
        >
          {steps.shown.map((shown) => (
            <StepRow
              key={shown.row.key}
              {...shown}
              sides={sides}
              onToggle={() => setOpened({ ...opened, [shown.row.key]: !shown.isOpen })}
            />
          ))}
        </Group>
      </table>
      {onlyDifferences && steps.shown.length === 0 && (
        <p className={styles.quiet}>{t`No step differs.`}</p>
      )}
      {steps.more}
    </>
  );
}

function Group({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <tbody>
      <tr className={styles.group}>
        <th colSpan={3} scope="rowgroup">
          <div>
            {title}
            {action}
          </div>
        </th>
      </tr>
      {children}
    </tbody>
  );
}

function Summary({ side: { run, own: visits } }: { side: Side }) {
  const tokens = totalUsage(visits)?.total_tokens ?? 0;
  return (
    <>
      <div className={styles.line}>
        <Trans>
          Run <code>{ph({ id: shortId(run.id) })}</code>
        </Trans>
        <StatusBadge status={statusOfRun(run)} />
        {run.forked_from && <Badge>{t`Fork of ${{ id: shortId(run.forked_from) }}`}</Badge>}
      </div>
      <div className={styles.quiet}>
        <Time at={run.created_at} />
        {run.finished_at &&
          ` · ${formatDuration(Date.parse(run.finished_at) - Date.parse(run.created_at))}`}
        {tokens > 0 && ` · ${plural(tokens, { one: "# token", other: "# tokens" })}`}
      </div>
    </>
  );
}

function FieldRow({
  name,
  field,
  values,
}: {
  name: string;
  field?: FieldDefinition;
  values: Pair<Json>;
}) {
  const words = useWordDiff(...values);
  return (
    <tr data-differs>
      <th scope="row">
        <code>{name}</code>
      </th>
      {values.map((value, side) => (
        <td key={side}>
          {words ? (
            <span className={styles.text}>
              <Words parts={words.filter((part) => (side === 0 ? !part.added : !part.removed))} />
            </span>
          ) : value === undefined ? (
            <span className={styles.quiet}>{t`No such field`}</span>
          ) : (
            <ValueView field={field} value={toldApart(value, values[1 - side])} />
          )}
        </td>
      ))}
    </tr>
  );
}

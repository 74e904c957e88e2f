import { t } from "@lingui/core/macro";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { ApiError } from "@/api";
import { publishing, type Schedule } from "@/api/publishing";
import { objectFrom, withKey } from "@/json";
import type { JsonObject, WorkflowDocument } from "@/model/document";
import { needsFile } from "@/model/runInput";
import { inputNames, isRequired } from "@/model/runDocument";
import { emptyValue, sameValue } from "@/model/values";
import { Button, Dialog, FormRow, Input, Notice, Section, Select, Ticks } from "@/ui";
import { reveal } from "@/ui/reveal";
import { InputFields } from "../run/InputFields";
import { LeftoverInput } from "./LeftoverInput";
import styles from "./publish.module.css";

const presets = () => [
  { value: "*/15 * * * *", label: t`Every 15 minutes` },
  { value: "0 * * * *", label: t`Every hour` },
  { value: "0 9 * * *", label: t`Every day` },
  { value: "0 9 * * MON-FRI", label: t`Every weekday` },
  { value: "0 9 * * MON", label: t`Every week` },
  { value: "0 9 1 * *", label: t`Every month` },
];

const TIME_PARTS = {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
} as const;

export function NextTimes({ next_times, timezone }: Pick<Schedule, "next_times" | "timezone">) {
  const format = (timeZone: string) =>
    new Intl.DateTimeFormat(undefined, { ...TIME_PARTS, timeZone });
  let formatter: Intl.DateTimeFormat;
  try {
    formatter = format(timezone);
  } catch {
    formatter = format("UTC"); // The server may know a zone that the browser doesn't.
  }
  return (
    <ol className={styles.times} aria-label={t`Next times`}>
      {next_times.map((time) => (
        <li key={time}>
          <time dateTime={time}>{formatter.format(new Date(time))}</time>
        </li>
      ))}
    </ol>
  );
}

interface ScheduleDialogProps {
  workflow: string;
  document: WorkflowDocument;
  schedule: Schedule | undefined;
  onClose: () => void;
}

export function ScheduleDialog({ workflow, document, schedule, onClose }: ScheduleDialogProps) {
  const zones = useId();
  const [names, fields] = [inputNames(document), document.state ?? {}];
  const [cron, setCron] = useState(schedule?.cron ?? "0 9 * * *");
  const [timezone, setTimezone] = useState(
    schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  );
  // A new schedule starts without the other inputs, so that a later version's defaults apply.
  const required = names.filter((name) => isRequired(document, name));
  const initial =
    schedule?.input ??
    objectFrom(
      required
        .filter((name) => !needsFile(document, name))
        .map((name) => [name, emptyValue(fields[name]!)]),
    );
  const [input, setInput] = useState<JsonObject>(initial);
  const leftovers = Object.entries(input).filter(([name]) => !names.includes(name));
  const move = (from: string, to: string | null) => {
    const { [from]: value, ...rest } = input;
    setInput(to === null ? rest : { ...rest, [to]: value! });
  };
  const times = useQuery({
    queryKey: ["schedule-times", cron, timezone],
    queryFn: () => publishing.times(cron, timezone),
    placeholderData: keepPreviousData,
  });
  const save = useMutation({
    mutationFn: () =>
      publishing.saveSchedule(workflow, schedule, {
        cron,
        timezone,
        input,
        enabled: schedule?.enabled ?? true,
      }),
    onSuccess: onClose,
  });
  const refusalOf = (error: Error | null) =>
    error instanceof ApiError ? error.refusal : undefined;
  const [timeProblem, saveProblem] = [refusalOf(times.error), refusalOf(save.error)];
  const errorAt = (field: string) =>
    timeProblem?.field === field && <Ticks text={timeProblem.message} />;

  return (
    <Dialog
      title={schedule ? t`Edit the schedule` : t`Add a schedule`}
      width={520}
      onClose={onClose}
      onSubmit={save.mutate}
      footer={
        <>
          <Button onClick={onClose}>{t`Cancel`}</Button>
          <Button
            type="submit"
            variant="primary"
            busy={save.isPending}
            disabled={Boolean(timeProblem?.field)}
          >
            {t`Save`}
          </Button>
        </>
      }
    >
      <div className={styles.pair}>
        <FormRow label={t`Repeat`}>
          {(control) => (
            <Select
              {...control}
              options={presets()}
              placeholder={t`Custom`}
              value={presets().some(({ value }) => value === cron) ? cron : ""}
              onChange={setCron}
            />
          )}
        </FormRow>
        <FormRow label={t`Time zone`} error={errorAt("timezone")}>
          {(control) => (
            <Input
              {...control}
              list={zones}
              value={timezone}
              onChange={(event) => setTimezone(event.target.value)}
            />
          )}
        </FormRow>
      </div>
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <FormRow
        label={t`Cron expression`}
        hint={t`Minute, hour, day of the month, month, day of the week.`}
        error={errorAt("cron")}
      >
        {(control) => (
          <Input
            {...control}
            mono
            maxLength={200}
            value={cron}
            onChange={(event) => setCron(event.target.value)}
          />
        )}
      </FormRow>
      {times.data && (
        <Section title={times.data.description}>
          <NextTimes {...times.data} />
        </Section>
      )}
      {leftovers.map(([name, value]) => (
        <LeftoverInput
          key={name}
          name={name}
          value={value}
          inputs={names}
          onMove={(to) => move(name, to)}
        />
      ))}
      {names.length > 0 && (
        <InputFields
          inputs={{
            document,
            names,
            thread: "new",
            input: objectFrom(Object.entries(input).filter(([name]) => names.includes(name))),
            change: (name, value) => setInput(withKey(input, name, value)),
            replace: (next) => setInput({ ...objectFrom(leftovers), ...next }),
            isEdited: !sameValue(input, initial),
            reset: () => setInput(initial),
          }}
          problem={names.includes(saveProblem?.field ?? "") ? saveProblem : undefined}
        />
      )}
      {save.error && !names.includes(saveProblem?.field ?? "") && (
        <div ref={reveal}>
          <Notice tone="danger">{save.error.message}</Notice>
        </div>
      )}
    </Dialog>
  );
}

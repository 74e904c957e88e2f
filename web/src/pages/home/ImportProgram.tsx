import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Workflow } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api } from "@/api";
import { importProgram, programsQuery, type ListedProgram } from "@/api/programs";
import { refresh } from "@/api/queries";
import type { WorkflowDocument } from "@/model/document";
import {
  Badge,
  Button,
  Dialog,
  Disclosure,
  FormRow,
  Input,
  Loaded,
  Notice,
  Switch,
  Ticks,
} from "@/ui";
import { CopyLine } from "@/ui/Copyable";
import styles from "./ImportProgram.module.css";

/** Turns a LangGraph program of the project into a new workflow. Any notes on it are read first. */
export function ImportProgram({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const programs = useQuery(programsQuery);
  const [name, setName] = useState("");
  const [whole, setWhole] = useState(false);
  const create = useMutation({
    mutationFn: (document: WorkflowDocument) => api.createWorkflow(document),
    onSuccess: ({ id }) => {
      refresh("workflows");
      navigate(`/workflows/${id}`);
    },
  });
  const draw = useMutation({ mutationFn: () => importProgram(name, whole) });
  const notes = draw.data?.notes ?? [];
  const error = draw.error ?? create.error;
  const isBusy = draw.isPending || create.isPending;
  const hasProject = programs.data?.folder !== null;

  function submit() {
    if (isBusy || !name.trim()) return;
    if (draw.data) create.mutate(draw.data.document);
    // Given here, this isn't called once the dialog has closed or the choice has changed.
    else
      draw.mutate(undefined, {
        onSuccess: ({ notes, document }) => {
          if (notes.length === 0) create.mutate(document);
        },
      });
  }
  const changing =
    <Value,>(set: (value: Value) => void) =>
    (value: Value) => {
      draw.reset();
      create.reset();
      set(value);
    };

  return (
    <Dialog
      title={t`Import a LangGraph program`}
      description={t`It is drawn on the canvas, and each node still calls your function.`}
      width={540}
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          <Button onClick={onClose}>{hasProject ? t`Cancel` : t`Close`}</Button>
          {hasProject && (
            <Button type="submit" variant="primary" disabled={!name.trim()} busy={isBusy}>
              {notes.length > 0 ? t`Import and open` : t`Import`}
            </Button>
          )}
        </>
      }
    >
      {hasProject ? (
        <>
          <FormRow label={t`Program`}>
            {(control) => (
              <Input
                {...control}
                mono
                placeholder="module:name"
                value={name}
                onChange={({ target }) => changing(setName)(target.value)}
              />
            )}
          </FormRow>
          <Loaded query={programs}>
            {({ items, problems, folder }) => (
              <>
                <Found items={items} folder={folder ?? ""} name={name} onPick={changing(setName)} />
                {problems.length > 0 && (
                  <Disclosure
                    title={t`Files that can’t be read: ${{ count: problems.length }}`}
                    startsOpen={items.length === 0}
                  >
                    {problems.map(({ file, line, message }, index) => (
                      <Notice
                        key={index}
                        tone="warning"
                        title={line ? t`${file}, line ${line}` : file}
                      >
                        {message}
                      </Notice>
                    ))}
                  </Disclosure>
                )}
              </>
            )}
          </Loaded>
          <FormRow
            inline
            label={t`Keep it as one node`}
            hint={t`It then follows changes to your edges, but nothing can go between its steps.`}
          >
            {(control) => <Switch {...control} checked={whole} onChange={changing(setWhole)} />}
          </FormRow>
          {(error ?? notes.length > 0) && (
            <div ref={scrollTo} className={styles.outcome}>
              {notes.length > 0 && (
                <Notice tone="accent" title={t`Before you open it`}>
                  <ul className={styles.notes}>
                    {notes.map((note) => (
                      <li key={note}>
                        <Ticks text={note} />
                      </li>
                    ))}
                  </ul>
                </Notice>
              )}
              {error && (
                <Notice tone="danger" title={t`It wasn’t imported`}>
                  {error.message}
                </Notice>
              )}
            </div>
          )}
        </>
      ) : (
        <NoProject />
      )}
    </Dialog>
  );
}

const scrollTo = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

interface FoundProps {
  items: ListedProgram[];
  folder: string;
  name: string;
  onPick: (reference: string) => void;
}

/** What is typed narrows the list, until it is one of the programs. */
function Found({ items, folder, name, onPick }: FoundProps) {
  const typed = name.trim();
  const isListed = items.some(({ reference }) => reference === typed);
  const shown = items.filter(
    (item) =>
      isListed ||
      [item.reference, item.name, item.file].join(" ").toLowerCase().includes(typed.toLowerCase()),
  );
  if (shown.length === 0)
    return (
      <p className={styles.quiet}>
        {items.length === 0 && `${t`No graph was found in “${folder}”.`} `}
        <Ticks
          text={t`Name any graph in the project, such as ${{ module: "`agent.graph:graph`" }} or ${{ file: "`src/agent.py:graph`" }}.`}
        />
      </p>
    );
  return (
    <div role="radiogroup" aria-label={t`Found in ${folder}`} className={styles.list}>
      {shown.map(({ reference, name: declared, file, line }) => (
        <label key={reference} ref={reference === typed ? scrollTo : undefined}>
          <input
            type="radio"
            name="program"
            checked={reference === typed}
            onChange={() => onPick(reference)}
          />
          <Workflow size={15} aria-hidden />
          <code>{reference}</code>
          {declared && <Badge title={t`Its name in langgraph.json`}>{declared}</Badge>}
          {file && <small>{line ? t`${file}, line ${line}` : file}</small>}
        </label>
      ))}
    </div>
  );
}

// eslint-disable-next-line lingui/no-unlocalized-strings -- a command
const COMMAND = "graphwright serve --project path/to/your/code";

function NoProject() {
  return (
    <>
      <Notice title={t`This server has no project`}>
        {t`A program runs from your own code. Start Graphwright again with the folder that holds it, and its programs are listed here.`}
      </Notice>
      <CopyLine what="code" text={COMMAND} />
    </>
  );
}

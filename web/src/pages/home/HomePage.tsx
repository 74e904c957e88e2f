import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Search, Upload, Workflow as ProgramIcon } from "lucide-react";
import { useRef, useState } from "react";
import { useLocation } from "wouter";
import { api } from "@/api";
import { refresh, workflowsQuery } from "@/api/queries";
import type { Workflow } from "@/api/types";
import { emptyDocument } from "@/model/document";
import { Button, EmptyState, Input, Loaded, Notice, Page, toast, toastError } from "@/ui";
import { DeletedDrafts } from "./DeletedDrafts";
import { Gallery } from "./Gallery";
import styles from "./home.module.css";
import { ImportProgram } from "./ImportProgram";
import { WorkflowRow } from "./WorkflowRow";

export default function HomePage() {
  const [, navigate] = useLocation();
  const workflows = useQuery(workflowsQuery);
  const picker = useRef<HTMLInputElement>(null);
  const [isImporting, setImporting] = useState(false);
  const create = useMutation({
    mutationFn: () => api.createWorkflow(emptyDocument(t`Untitled workflow`)),
    onSuccess: ({ id }) => navigate(`/workflows/${id}`),
    onError: toastError,
  });
  const upload = useMutation({
    mutationFn: (file: File) => api.importWorkflow(file),
    onSuccess: ({ id, document }) => {
      refresh("workflows");
      toast(t`Imported “${{ name: document.name }}”`, {
        action: { label: t`Open`, onClick: () => navigate(`/workflows/${id}`) },
      });
    },
  });
  return (
    <Page
      title={t`Workflows`}
      description={t`Draw a workflow, run it, and let people approve its important steps.`}
      actions={
        <>
          <Button icon={Upload} busy={upload.isPending} onClick={() => picker.current?.click()}>
            {t`Import a file`}
          </Button>
          <Button
            icon={ProgramIcon}
            onClick={() => setImporting(true)}
          >{t`Import a LangGraph program`}</Button>
          <Button
            variant="primary"
            icon={Plus}
            busy={create.isPending}
            onClick={() => create.mutate()}
          >
            {t`New workflow`}
          </Button>
        </>
      }
    >
      <input
        ref={picker}
        type="file"
        accept=".json,.yaml,.yml,application/json,application/yaml"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) upload.mutate(file);
          target.value = "";
        }}
      />
      {upload.error && (
        <Notice tone="danger" title={t`${{ name: upload.variables.name }} wasn’t imported`}>
          {upload.error.message}
        </Notice>
      )}
      {isImporting && <ImportProgram onClose={() => setImporting(false)} />}
      <DeletedDrafts />
      <Loaded query={workflows}>
        {(all) => (
          <>
            {all.length > 0 && <WorkflowList workflows={all} />}
            <Gallery first={all.length === 0} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Enough to find recent work, and few enough to keep the examples in sight. */
const FIRST_ROWS = 6;

function WorkflowList({ workflows }: { workflows: Workflow[] }) {
  const [search, setSearch] = useState("");
  const [all, setAll] = useState(false);
  const wanted = search.trim().toLowerCase();
  const found = workflows.filter(({ document }) =>
    `${document.name} ${document.description ?? ""}`.toLowerCase().includes(wanted),
  );
  const shown = all ? found : found.slice(0, FIRST_ROWS);
  return (
    <section className={styles.group} aria-label={t`Your workflows`}>
      {(workflows.length > FIRST_ROWS || search) && (
        <Input
          type="search"
          className={styles.search}
          aria-label={t`Find a workflow`}
          placeholder={t`Find a workflow`}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className={styles.list}>
        <ul>
          {shown.map((workflow) => (
            <WorkflowRow key={workflow.id} workflow={workflow} />
          ))}
        </ul>
        {found.length === 0 && <EmptyState icon={Search} title={t`No workflow matches`} />}
        {shown.length < found.length && (
          <button className={styles.more} onClick={() => setAll(true)}>
            {t`Show all ${{ count: found.length }}`}
          </button>
        )}
      </div>
    </section>
  );
}

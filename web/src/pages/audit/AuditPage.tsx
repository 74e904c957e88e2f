import { t } from "@lingui/core/macro";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Braces, Download, ScrollText, Sheet } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { audit } from "@/api/audit";
import { paged } from "@/api/queries";
import type { Page as ApiPage } from "@/api/types";
import { Button, EmptyState, Loaded, Menu, MenuItem, Page, Tabs } from "@/ui";
import rows from "@/ui/rows.module.css";
import styles from "./audit.module.css";
import { AuditFilters } from "./AuditFilters";
import { auditQuery, isFiltered, readFilters, type Filters } from "./filters";
import { EntryRow, RecordRow } from "./Rows";

export default function AuditPage() {
  const [params, setParams] = useSearchParams();
  const filters = readFilters(params);
  const list = params.get("list") === "approvals" ? "approvals" : "log";
  const query = auditQuery(filters);
  const show = (next: Partial<Filters>, shown = list) =>
    setParams(
      Object.entries({ ...next, list: shown === "log" ? "" : shown }).filter(([, value]) => value),
      { replace: true },
    );
  const download = (format: string) => () => {
    const href = audit.exportUrl(list, { ...query, format });
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  };
  return (
    <Page
      title={t`Audit log`}
      description={t`Who published, approved, erased, or changed access or a connection. These records are never deleted.`}
      actions={
        <Menu trigger={<Button icon={Download}>{t`Export`}</Button>}>
          <MenuItem icon={Sheet} onSelect={download("csv")}>{t`As CSV`}</MenuItem>
          <MenuItem icon={Braces} onSelect={download("jsonl")}>{t`As JSON Lines`}</MenuItem>
        </Menu>
      }
    >
      <Tabs
        label={t`Records`}
        className={styles.tabs}
        tabs={[
          { value: "log", label: t`Changes` },
          { value: "approvals", label: t`Approvals` },
        ]}
        value={list}
        onChange={(next) => show({ ...filters, action: "", status: "" }, next)}
      >
        <div className={styles.body}>
          <AuditFilters list={list} filters={filters} onChange={show} />
          {list === "log" ? (
            <List
              key={list}
              name={list}
              filters={filters}
              load={(cursor) => audit.entries({ ...query, cursor })}
              row={(entry) => <EntryRow key={entry.number} entry={entry} />}
            />
          ) : (
            <List
              key={list}
              name={list}
              filters={filters}
              load={(cursor) => audit.approvals({ ...query, cursor })}
              row={(record) => <RecordRow key={record.id} record={record} />}
            />
          )}
        </div>
      </Tabs>
    </Page>
  );
}

interface ListProps<Item> {
  name: string;
  filters: Filters;
  load: (cursor?: number) => Promise<ApiPage<Item>>;
  row: (item: Item) => ReactNode;
}

function List<Item>({ name, filters, load, row }: ListProps<Item>) {
  const pages = useInfiniteQuery({
    queryKey: ["audit", name, filters],
    ...paged(load),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Loaded query={pages}>
        {(items) =>
          items.length === 0 ? (
            <EmptyState
              icon={ScrollText}
              title={isFiltered(filters) ? t`No record matches` : t`No records yet`}
            >
              {isFiltered(filters) && t`Try fewer filters.`}
            </EmptyState>
          ) : (
            <ul className={rows.list} aria-label={t`Records`}>
              {items.map(row)}
            </ul>
          )
        }
      </Loaded>
      {pages.hasNextPage && (
        <Button
          className={styles.more}
          busy={pages.isFetchingNextPage}
          onClick={() => void pages.fetchNextPage()}
        >
          {t`Show older records`}
        </Button>
      )}
    </>
  );
}

import { msg, ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ArrowLeft, ArrowUpRight, Inbox, PanelLeftClose, PanelLeftOpen } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { api, isRefusal } from "@/api";
import { HOLD_POLL_MS, paged, queryClient } from "@/api/queries";
import type { Approval } from "@/api/types";
import { useSession } from "@/stores/session";
import { Badge, Button, EmptyState, IconButton, LinkButton, Loaded, Tabs, Time, toast } from "@/ui";
import { usePageTitle } from "@/ui/usePageTitle";
import { ApprovalCard } from "@/widgets/approvals/ApprovalCard";
import { ApprovalRecord } from "@/widgets/approvals/ApprovalRecord";
import styles from "./InboxPage.module.css";
import { useCannotAnswer, useIsVoided } from "@/widgets/approvals/rules";
import { approvalStatusLabel, approvalTitle, outcomeLabel } from "@/widgets/approvals/wording";

const STATUSES = ["pending", "answered", "expired", "closed"] as const;

/** Matches the style sheet: a narrower window shows either the list or the approval. */
const SIDE_BY_SIDE = "(min-width: 961px)";

const EMPTY_TITLES = {
  pending: msg`Nothing is waiting for you`,
  answered: msg`No answered approvals`,
  expired: msg`No expired approvals`,
  closed: msg`No closed approvals`,
};

export default function InboxPage({ approvalId }: { approvalId?: string }) {
  const [, navigate] = useLocation();
  const pending = useSession((state) => state.pendingApprovals);
  usePageTitle(pending > 0 ? t`Inbox (${pending})` : t`Inbox`);
  const [status, setStatus] = useState<Approval["status"]>("pending");
  const [wantsList, setWantsList] = useState(false);
  const list = useInfiniteQuery({
    queryKey: ["approvals", "list", status],
    ...paged((cursor) => api.approvals({ status, cursor })),
    refetchInterval: ({ state }) =>
      state.data?.pages[0]?.items.some(({ on_hold }) => on_hold) ? HOLD_POLL_MS : false,
  });
  const first = list.data?.[0];
  const tabs = STATUSES.map((value) => ({
    value,
    label: approvalStatusLabel(value),
    badge: value === "pending" && pending > 0 && <Badge tone="warning">{pending}</Badge>,
  }));

  async function leave(choice: string) {
    toast(t`Answered: ${{ choice: outcomeLabel(choice) }}`);
    await queryClient.invalidateQueries({ queryKey: ["approvals", "list"] });
    navigate("/inbox", { replace: true });
  }

  return (
    <div className={styles.inbox} data-open={approvalId !== undefined} data-wants-list={wantsList}>
      {/* The URL names the open approval, so that it stays open when the list changes. */}
      {!approvalId && first && matchMedia(SIDE_BY_SIDE).matches && (
        <Redirect to={`/inbox/${first.id}`} replace />
      )}
      <div className={styles.list} onFocus={() => setWantsList(true)}>
        <h1>{t`Inbox`}</h1>
        <Tabs
          label={t`Approvals`}
          className={styles.tabs}
          tabs={tabs}
          value={status}
          onChange={(next) => {
            setStatus(next);
            navigate("/inbox");
          }}
        >
          <Loaded query={list}>
            {(approvals) =>
              approvals.length === 0 ? (
                <EmptyState icon={Inbox} title={t(EMPTY_TITLES[status])}>
                  {status === "pending" &&
                    t`When a run needs an answer from a person, its approval appears here.`}
                </EmptyState>
              ) : (
                <ul>
                  {approvals.map((approval) => (
                    <Entry
                      key={approval.id}
                      approval={approval}
                      current={approval.id === approvalId}
                    />
                  ))}
                </ul>
              )
            }
          </Loaded>
          {list.hasNextPage && (
            <Button
              variant="ghost"
              busy={list.isFetchingNextPage}
              onClick={() => void list.fetchNextPage()}
            >
              {t`Show more`}
            </Button>
          )}
        </Tabs>
      </div>
      <div className={styles.detail}>
        {approvalId && (
          <Detail
            key={approvalId}
            id={approvalId}
            onAnswered={(choice) => void leave(choice)}
            fold={
              <IconButton
                icon={wantsList ? PanelLeftClose : PanelLeftOpen}
                label={wantsList ? t`Hide the list` : t`Show all approvals`}
                variant="secondary"
                className={styles.fold}
                onClick={() => setWantsList(!wantsList)}
              />
            }
          />
        )}
      </div>
    </div>
  );
}

function Entry({ approval, current }: { approval: Approval; current: boolean }) {
  const { id, workflow_name, created_at, message, answer, expires_at, status } = approval;
  const isForOthers = useCannotAnswer(approval) !== null;
  const isVoided = useIsVoided(approval);
  const agreed = approval.votes.filter((vote) => vote.counts).length;
  return (
    <li>
      <Link href={`/inbox/${id}`} className={styles.entry} aria-current={current || undefined}>
        <strong>{workflow_name}</strong>
        <Time at={answer?.at ?? created_at} />
        <p>{message.slice(0, 200).replace(/[*`#]+/g, "")}</p>
        <small>
          {approvalTitle(approval)}
          {answer && ` · ${outcomeLabel(answer.choice)}`}
          {status === "pending" &&
            approval.required > 1 &&
            ` · ${t`${agreed} of ${{ required: approval.required }}`}`}
          {status === "pending" && approval.on_hold && ` · ${t`on hold`}`}
          {status === "pending" && isForOthers && !approval.missing && ` · ${t`waits for others`}`}
          {status === "pending" && expires_at && (
            <>
              {" "}
              · <Trans>expires {ph({ time: <Time at={expires_at} ahead /> })}</Trans>
            </>
          )}
        </small>
        {Boolean(approval.missing) && <Badge tone="danger">{t`Too few people can answer`}</Badge>}
        {!isForOthers && (isVoided || (status === "pending" && approval.asked_again)) && (
          <Badge tone="warning">{t`Changed: answer again`}</Badge>
        )}
      </Link>
    </li>
  );
}

interface DetailProps {
  id: string;
  /** The button that hides and shows the list. */
  fold: ReactNode;
  onAnswered: (choice: string) => void;
}

function Detail({ id, fold, onAnswered }: DetailProps) {
  const query = useQuery({
    queryKey: ["approvals", id],
    queryFn: () => api.approval(id),
    refetchInterval: ({ state }) => (state.data?.on_hold ? HOLD_POLL_MS : false),
  });
  const isGone = isRefusal(query.error, "not-found");
  return (
    <div className={styles.sheet}>
      <LinkButton href="/inbox" variant="ghost" icon={ArrowLeft} className={styles.back}>
        {t`All approvals`}
      </LinkButton>
      {isGone && (
        <EmptyState icon={Inbox} title={t`This approval isn’t in your inbox`}>
          {t`It was handed over, is assigned to other people, or no longer exists.`}
        </EmptyState>
      )}
      {!isGone && (
        <Loaded query={query}>
          {(approval) => (
            <>
              <div className={styles.origin}>
                {fold}
                <div>
                  <h2>{approval.workflow_name}</h2>
                  <p>
                    <Trans>Asked {ph({ time: <Time at={approval.created_at} /> })}</Trans>
                  </p>
                </div>
                {approval.run && (
                  <LinkButton href={`/runs/${approval.run}`} icon={ArrowUpRight}>
                    {t`See the run`}
                  </LinkButton>
                )}
              </div>
              {approval.status === "pending" ? (
                <ApprovalCard approval={approval} isWide onAnswered={onAnswered} />
              ) : (
                <ApprovalRecord approval={approval} />
              )}
            </>
          )}
        </Loaded>
      )}
    </div>
  );
}

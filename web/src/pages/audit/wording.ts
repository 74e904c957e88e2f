import type { MessageDescriptor } from "@lingui/core";
import { msg, plural, t } from "@lingui/core/macro";
import type { AuditEntry } from "@/api/audit";
import { own } from "@/model/values";
import { formatList, sentenceCase, shortId } from "@/ui/format";

/** By the first part of an action. */
const AREAS = {
  version: msg`Versions`,
  approval: msg`Approvals`,
  person: msg`People`,
  group: msg`Groups`,
  sign_on: msg`Single sign-on`,
  token: msg`API tokens`,
  key: msg`API keys`,
  webhook: msg`Webhooks`,
  connection: msg`Connections`,
  approval_webhook: msg`Announcements`,
  workflow: msg`Workflows`,
  workspace: msg`Workspaces`,
  run: msg`Erased runs`,
  thread: msg`Erased threads`,
};

const ACTIONS: Record<string, MessageDescriptor> = {
  "version.published": msg`Published a version`,
  "version.live_changed": msg`Changed the live version`,
  "approval.voted": msg`Voted on an approval`,
  "approval.decided": msg`Decided an approval`,
  "approval.handed_over": msg`Handed an approval over`,
  "person.joined": msg`Joined through single sign-on`,
  "person.linked": msg`Switched to single sign-on`,
  "person.email_set": msg`Changed an email address`,
  "person.invited": msg`Invited a person`,
  "person.link_created": msg`Made a new invitation link`,
  "person.invitation_accepted": msg`Accepted an invitation`,
  "person.password_changed": msg`Changed their password`,
  "person.owner_recovered": msg`Reset the owner’s password`,
  "person.role_changed": msg`Changed a role`,
  "person.removed": msg`Removed a person`,
  "group.created": msg`Created a group`,
  "group.changed": msg`Changed a group`,
  "group.deleted": msg`Deleted a group`,
  "sign_on.mappings_set": msg`Changed the mappings of single sign-on`,
  "token.created": msg`Created an API token`,
  "token.revoked": msg`Revoked an API token`,
  "key.created": msg`Created an API key`,
  "key.rotated": msg`Rotated an API key`,
  "key.limited": msg`Changed an API key’s rate limit`,
  "key.revoked": msg`Revoked an API key`,
  "key.stopped": msg`Stopped an API key`,
  "key.taken_over": msg`Took over an API key`,
  "webhook.created": msg`Created a webhook`,
  "webhook.rotated": msg`Rotated a webhook’s secret`,
  "webhook.limited": msg`Changed a webhook’s rate limit`,
  "webhook.revoked": msg`Revoked a webhook`,
  "webhook.stopped": msg`Stopped a webhook`,
  "webhook.taken_over": msg`Took over a webhook`,
  "connection.created": msg`Added a connection`,
  "connection.changed": msg`Changed a connection`,
  "connection.deleted": msg`Deleted a connection`,
  "connection.secrets_forgotten": msg`Deleted the secrets whose key was lost`,
  "approval_webhook.set": msg`Set where approvals are announced`,
  "approval_webhook.removed": msg`Stopped announcing approvals`,
  "workflow.pushed": msg`Pushed a workflow`,
  "workflow.deleted": msg`Deleted a workflow`,
  "workspace.created": msg`Created a workspace`,
  "workspace.renamed": msg`Renamed a workspace`,
  "workspace.deleted": msg`Deleted a workspace`,
  "run.erased": msg`Erased a run`,
  "thread.erased": msg`Erased a thread`,
};

/** The details that the page shows, in this order. An export has the others too, such as ids. */
const DETAILS: Record<string, (value: string) => string> = {
  name: (name) => t`“${name}”`,
  version: (number) => t`Version ${number}`,
  role: (role) => t`Role: ${role}`,
  rate_limit: (limit) => t`Runs a minute: ${limit}`,
  before: (value) => t`Before: ${value}`,
  run: (id) => t`Run ${{ id: shortId(id) }}`,
  choice: (choice) => t`Answer: ${choice}`,
  edited: (names) => t`Edited ${names}`,
  instead_of: (name) => t`Instead of ${name}`,
  to: (name) => t`To ${name}`,
  added: (names) => t`Added ${names}`,
  removed: (names) => t`Removed ${names}`,
  email: (address) => address,
  single_sign_on: () => t`By single sign-on`,
  host: (host) => host,
  changed: (names) => t`Changed ${names}`,
};

export const areaOptions = () =>
  Object.entries(AREAS).map(([value, label]) => ({ value, label: t(label) }));

export function actionLabel(action: string): string {
  const label = own(ACTIONS, action);
  return label ? t(label) : sentenceCase(action.replace(".", " "));
}

export function detailsOf({ details }: AuditEntry): string[] {
  const shown = Object.entries(DETAILS).flatMap(([key, describe]) => {
    const values = [details[key] ?? []].flat().map(String);
    return values.length > 0 ? [describe(formatList(values))] : [];
  });
  const runs = Array.isArray(details.runs) ? details.runs.map(String) : [];
  const id = shortId(runs[0] ?? "");
  if (runs.length > 0) shown.push(plural(runs.length, { one: `Run ${id}`, other: "# runs" }));
  if (details.version === null) shown.unshift(t`No version is live`);
  if (details.role === null) shown.unshift(t`No role`);
  if (details.forced === true) shown.push(t`Overwrote a newer edit`);
  return shown;
}

import { msg, t } from "@lingui/core/macro";
import type { Role } from "@/api/people";

const ROLES = {
  member: {
    name: msg`Member`,
    description: msg`Sees only their own runs, and the approvals that name them.`,
  },
  approver: {
    name: msg`Approver`,
    description: msg`Sees and answers only the approvals that are assigned to them.`,
  },
  builder: {
    name: msg`Builder`,
    description: msg`Builds, runs and publishes every workflow, and manages connections.`,
  },
  admin: {
    name: msg`Admin`,
    description: msg`Does everything that a builder does, and manages people.`,
  },
};

const NO_ROLE = { name: msg`No access`, description: msg`Sees nothing of this workspace.` };
const textsOf = (role: Role | null) => (role ? ROLES[role] : NO_ROLE);

export const roleName = (role: Role | null): string => t(textsOf(role).name);
export const roleDescription = (role: Role | null): string => t(textsOf(role).description);

export const roleOptions = () =>
  (Object.keys(ROLES) as Role[]).map((value) => ({ value, label: roleName(value) }));

/** As an assignee: everybody who has that role. */
export const APPROVERS = "@approvers";

export function assigneeLabel(name: string): string {
  return name === APPROVERS ? t`Any approver` : name;
}

import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { singleSignOnQuery, type Mapping, type SingleSignOn as Setup } from "@/api/singleSignOn";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { Badge, Button, EmptyState, Group, Loaded } from "@/ui";
import rows from "@/ui/rows.module.css";
import { roleName } from "@/widgets/accounts/roles";
import { MappingsDialog } from "./MappingsDialog";

export function SingleSignOn() {
  const query = useQuery(singleSignOnQuery);
  return (
    <Group title={t`Single sign-on`}>
      <Loaded query={query}>
        {(setup) =>
          setup.issuer ? (
            <Row setup={setup} />
          ) : (
            <EmptyState icon={KeyRound} title={t`There is no identity provider`}>
              {t`To sign in with OpenID Connect, start the server with GRAPHWRIGHT_OIDC_ISSUER, GRAPHWRIGHT_OIDC_CLIENT_ID and GRAPHWRIGHT_OIDC_CLIENT_SECRET.`}
            </EmptyState>
          )
        }
      </Loaded>
    </Group>
  );
}

function Row({ setup }: { setup: Setup }) {
  const { issuer, mappings, default_role } = setup;
  const { all, hasSeveral } = useWorkspaces();
  const [editing, setEditing] = useState(false);
  function gives({ role, workspace: id, group }: Mapping): string {
    const workspace = hasSeveral && role !== "admin" && all.find((each) => each.id === id)?.name;
    const held =
      role && (workspace ? t`${{ role: roleName(role) }} in “${workspace}”` : roleName(role));
    return [held, group && `@${group}`].filter(Boolean).join(", ");
  }
  return (
    <div className={rows.row}>
      <div className={rows.about}>
        <strong>{issuer}</strong>
        {!default_role && !mappings.some(({ role }) => role) && (
          <Badge tone="warning">{t`Nobody gets in yet`}</Badge>
        )}
        {mappings.map((mapping, index) => (
          <p key={index}>
            <code>{mapping.provider_group}</code> → {gives(mapping)}
          </p>
        ))}
        <p>
          {default_role
            ? t`Everybody else gets the role ${{ role: roleName(default_role) }}.`
            : t`Somebody who gets no role from a mapping is refused.`}
        </p>
      </div>
      <Button onClick={() => setEditing(true)}>{t`Edit the mappings`}</Button>
      {editing && <MappingsDialog setup={setup} onClose={() => setEditing(false)} />}
    </div>
  );
}

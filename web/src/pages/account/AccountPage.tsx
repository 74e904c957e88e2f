import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { accountQuery, builds, people, sessionQuery, type Account } from "@/api/people";
import { Badge, Button, Loaded, Page, toast } from "@/ui";
import { PasswordRow } from "@/widgets/accounts/PasswordRow";
import rows from "@/ui/rows.module.css";
import { useSession } from "@/stores/session";
import { FormDialog } from "@/widgets/accounts/FormDialog";
import { roleDescription, roleName } from "@/widgets/accounts/roles";
import { CodingAgents } from "./CodingAgents";
import { SwitchToSignOn } from "./SwitchToSignOn";
import { Tokens } from "./Tokens";

export default function AccountPage() {
  const query = useQuery(accountQuery);
  const role = useSession((state) => state.role);
  const session = useQuery(sessionQuery);
  const [changing, setChanging] = useState(false);
  return (
    <Page title={t`Your account`}>
      <Loaded query={query}>
        {(account) => (
          <>
            <div className={rows.list}>
              <div className={rows.row}>
                <div className={rows.about}>
                  <strong>{account.name}</strong>
                  <p>
                    {roleName(role)} · {roleDescription(role)}
                  </p>
                </div>
                {account.single_sign_on ? (
                  <Badge>{t`Single sign-on`}</Badge>
                ) : (
                  <>
                    {session.data?.single_sign_on && account.name !== "owner" && <SwitchToSignOn />}
                    <Button onClick={() => setChanging(true)}>{passwordAction(account)}</Button>
                  </>
                )}
              </div>
            </div>
            <Tokens />
            {builds(role) && <CodingAgents />}
            {changing && <PasswordDialog account={account} onClose={() => setChanging(false)} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function passwordAction(account: Account): string {
  return account.has_password ? t`Change password` : t`Set a password`;
}

function PasswordDialog({ account, onClose }: { account: Account; onClose: () => void }) {
  const [current, setCurrent] = useState("");
  const [password, setPassword] = useState("");
  const save = useMutation({
    mutationFn: () => people.setPassword(current, password),
    onSuccess: () => {
      toast(t`Your password is saved`);
      onClose();
    },
  });
  return (
    <FormDialog
      title={passwordAction(account)}
      description={t`This signs you out in all other browsers. Your API tokens still work.`}
      action={t`Save`}
      save={save}
      onClose={onClose}
    >
      <input hidden readOnly autoComplete="username" value={account.name} />
      {account.has_password && (
        <PasswordRow label={t`Current password`} value={current} onChange={setCurrent} />
      )}
      <PasswordRow label={t`New password`} isNew value={password} onChange={setPassword} />
    </FormDialog>
  );
}

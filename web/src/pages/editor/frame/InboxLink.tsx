import { t } from "@lingui/core/macro";
import { Inbox } from "lucide-react";
import { useSession } from "@/stores/session";
import { Badge, LinkButton } from "@/ui";

export function InboxLink() {
  const pending = useSession((state) => state.pendingApprovals);
  return (
    <LinkButton href="/inbox" variant="ghost" icon={Inbox}>
      {t`Inbox`} {pending > 0 && <Badge tone="warning">{pending}</Badge>}
    </LinkButton>
  );
}

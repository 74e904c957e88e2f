import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { singleSignOn } from "@/api/singleSignOn";
import { Button, Notice } from "@/ui";

const RETURN_KEY = "graphwright.return-to";

/** The page that this tab was on when it last left for the identity provider. */
export const lastReturnPath = (): string => sessionStorage.getItem(RETURN_KEY) ?? "/";

export function SignOnButton({ returnTo, label }: { returnTo?: string; label?: string }) {
  const start = useMutation({
    mutationFn() {
      const path = returnTo ?? location.pathname + location.search + location.hash;
      sessionStorage.setItem(RETURN_KEY, path);
      return singleSignOn.start(path);
    },
    onSuccess: ({ url }) => location.assign(url),
  });
  return (
    <>
      {start.error && <Notice tone="danger">{start.error.message}</Notice>}
      <Button variant="primary" autoFocus busy={start.isPending} onClick={() => start.mutate()}>
        {label ?? t`Continue with single sign-on`}
      </Button>
    </>
  );
}

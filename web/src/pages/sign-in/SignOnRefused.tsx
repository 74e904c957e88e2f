import { t } from "@lingui/core/macro";
import { Button } from "@/ui";
import { usePageTitle } from "@/ui/usePageTitle";
import { SignInCard } from "./SignInCard";
import { lastReturnPath, SignOnButton } from "./SignOnButton";

export function SignOnRefused({ message }: { message: string }) {
  const title = t`Single sign-on didn’t let you in`;
  usePageTitle(title);
  return (
    <SignInCard
      title={title}
      lead={message}
      onSubmit={() => location.replace(location.origin + lastReturnPath())}
    >
      <SignOnButton returnTo={lastReturnPath()} label={t`Try again`} />
      <Button type="submit" variant="ghost">
        {t`Go back`}
      </Button>
    </SignInCard>
  );
}

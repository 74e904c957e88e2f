import { t } from "@lingui/core/macro";
import { FileQuestionMark } from "lucide-react";
import type { StoredFile } from "@/model/files";
import { Button } from "../Button";
import { EmptyState } from "../EmptyState";

interface NoPreviewProps {
  file: StoredFile;
  error?: Error & { code?: string };
  onRetry?: () => void;
}

export function NoPreview({ file, error, onRetry }: NoPreviewProps) {
  const isGone = error?.code === "not-found";
  const mayPass = error && !isGone && error.code !== "unreadable";
  return (
    <EmptyState
      icon={FileQuestionMark}
      title={isGone ? t`This file is no longer on the server` : t`No preview`}
      action={mayPass && <Button onClick={onRetry}>{t`Try again`}</Button>}
    >
      {!isGone && (error?.message ?? t`Download ${{ name: file.name }} to open it.`)}
    </EmptyState>
  );
}

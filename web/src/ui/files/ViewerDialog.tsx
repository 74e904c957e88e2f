import { t } from "@lingui/core/macro";
import { X } from "lucide-react";
import { IconButton } from "../Button";
import { WideDialog } from "../Dialog";
import FileViewer, { type FileViewerProps } from "./FileViewer";

export default function ViewerDialog({
  onClose,
  ...viewer
}: FileViewerProps & { onClose: () => void }) {
  return (
    <WideDialog title={viewer.file.name} width={1000} onClose={onClose}>
      <FileViewer
        {...viewer}
        actions={<IconButton icon={X} label={t`Close`} onClick={onClose} />}
      />
    </WideDialog>
  );
}

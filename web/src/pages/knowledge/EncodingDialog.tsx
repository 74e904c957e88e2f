import { msg, t } from "@lingui/core/macro";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { knowledge, type KnowledgeDocument } from "@/api/knowledge";
import { Button, Dialog, FormRow, Loaded, Select, toastError } from "@/ui";
import styles from "./knowledge.module.css";

const ENCODINGS = {
  "windows-1252": msg`Western European`,
  macintosh: msg`Western European, Mac`,
  cp850: msg`Western European, DOS`,
  "windows-1250": msg`Central European`,
  "iso-8859-2": msg`Central European, ISO`,
  "windows-1257": msg`Baltic`,
  "windows-1251": msg`Cyrillic`,
  "koi8-r": msg`Cyrillic, KOI8`,
  "windows-1253": msg`Greek`,
  "windows-1254": msg`Turkish`,
  "windows-1255": msg`Hebrew`,
  "windows-1256": msg`Arabic`,
  cp874: msg`Thai`,
  "windows-1258": msg`Vietnamese`,
  gb18030: msg`Chinese, simplified`,
  cp950: msg`Chinese, traditional`,
  big5hkscs: msg`Chinese, traditional`,
  cp932: msg`Japanese, Shift JIS`,
  "euc-jp": msg`Japanese, EUC`,
  cp949: msg`Korean`,
};

interface EncodingDialogProps {
  base: string;
  document: KnowledgeDocument;
  onClose: () => void;
}

export function EncodingDialog({ base, document: { id, ...file }, onClose }: EncodingDialogProps) {
  const [encoding, setEncoding] = useState(file.encoding ?? "windows-1252");
  const preview = useQuery({
    queryKey: ["encoding-preview", id, encoding],
    queryFn: () => knowledge.preview(base, id, encoding),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const read = useMutation({
    mutationFn: () => knowledge.retry(base, id, encoding),
    onSuccess: onClose,
    onError: toastError,
  });
  const isMisfit = preview.data?.fits === false;
  return (
    <Dialog
      title={t`Choose the encoding`}
      description={t`Pick the one in which these lines of “${{ name: file.name }}” look right.`}
      width={560}
      onClose={onClose}
      onSubmit={() => read.mutate()}
      footer={
        <>
          <Button onClick={onClose}>{t`Cancel`}</Button>
          <Button variant="primary" type="submit" busy={read.isPending} disabled={isMisfit}>
            {t`Read the file`}
          </Button>
        </>
      }
    >
      <FormRow label={t`Encoding`} error={isMisfit && t`This file isn’t in this encoding.`}>
        {(control) => (
          <Select
            {...control}
            value={encoding}
            options={Object.entries(ENCODINGS).map(([value, script]) => ({
              value,
              label: `${t(script)} (${value})`,
            }))}
            onChange={setEncoding}
          />
        )}
      </FormRow>
      <Loaded query={preview}>
        {({ lines }) => (
          <pre className={styles.preview} role="region" aria-label={t`Preview`} tabIndex={0}>
            {lines.join("\n") || t`No line of this file can be shown before it is read.`}
          </pre>
        )}
      </Loaded>
    </Dialog>
  );
}

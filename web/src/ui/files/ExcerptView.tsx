import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import type { FileExcerpt } from "@/api/files";
import { isNumber } from "@/json";
import type { Json } from "@/model/document";
import { excerptForm, fileKind, type StoredFile } from "@/model/files";
import { plainText } from "@/model/values";
import { Formatted } from "../Markdown";
import { Notice } from "../Notice";
import { Loading } from "../Spinner";
import { NoPreview } from "./NoPreview";
import { useFileServer } from "./server";
import styles from "./viewer.module.css";

export function ExcerptTable({ columns, rows }: Pick<FileExcerpt, "columns" | "rows">) {
  const isNumeric = columns.map((_, index) => rows.some((row) => isNumber(row[index])));
  return (
    <table className={styles.table}>
      <thead>
        <tr>
          {columns.map((name, index) => (
            <th key={index} data-number={isNumeric[index]}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, number) => (
          <tr key={number}>
            {row.map((cell, index) => (
              <td key={index} data-number={isNumeric[index]}>
                {plainText((cell ?? "") as Json)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The start of a file's text or rows. */
export function ExcerptView({ file }: { file: StoredFile }) {
  const form = excerptForm(file);
  const { data, error, refetch } = useQuery(useFileServer().excerpt(file, form));
  if (error) return <NoPreview file={file} error={error} onRetry={() => void refetch()} />;
  if (!data) return <Loading />;
  return (
    <div className={styles.excerpt} role="region" aria-label={file.name} tabIndex={0}>
      {data.warnings.length > 0 && <Notice tone="warning">{data.warnings.join(" ")}</Notice>}
      {data.rows.length > 0 ? (
        <ExcerptTable {...data} />
      ) : form === "plain" || fileKind(file) === "pdf" ? (
        <pre data-form={form}>{data.text || t`This file is empty.`}</pre>
      ) : (
        <article>
          <Formatted text={data.text} />
        </article>
      )}
      {data.is_cut && <p>{t`This is only the start. Download the file to see all of it.`}</p>}
    </div>
  );
}

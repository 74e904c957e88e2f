import { t } from "@lingui/core/macro";
import { useState, type ReactNode } from "react";
import { fileKey, fileKind, hasPages, type StoredFile } from "@/model/files";
import { Select } from "../Input";
import { Segments } from "../Segments";
import { ExcerptView } from "./ExcerptView";
import { NoPreview } from "./NoPreview";
import { PagesView } from "./PagesView";
import { AudioPlayer, DownloadLink, fileFacts, FileIcon, FileName } from "./parts";
import styles from "./viewer.module.css";

export interface FileViewerProps {
  files: readonly StoredFile[];
  file: StoredFile;
  onShow: (file: StoredFile) => void;
  /** Buttons for the end of its top bar. */
  actions?: ReactNode;
}

/** Shows one of some files, as large as its place allows. */
export default function FileViewer({ files, file, onShow, actions }: FileViewerProps) {
  return (
    <section className={styles.viewer} aria-label={t`File preview`}>
      <div className={styles.bar}>
        <Switcher files={files} file={file} onShow={onShow} />
        <small>{fileFacts(file)}</small>
        <DownloadLink file={file} />
        {actions}
      </div>
      <Content key={fileKey(file)} file={file} />
    </section>
  );
}

const MOST_TABS = 3;

function Switcher({ files, file, onShow }: FileViewerProps) {
  const current = files.findIndex((other) => fileKey(other) === fileKey(file));
  if (files.length > MOST_TABS)
    return (
      <Select
        className={styles.select}
        aria-label={t`File`}
        value={String(current)}
        options={files.map(({ name }, index) => ({
          value: String(index),
          label: `${index + 1}/${files.length} · ${name}`,
        }))}
        onChange={(index) => onShow(files[Number(index)]!)}
      />
    );
  if (files.length === 1)
    return (
      <div className={styles.title}>
        <FileIcon file={file} size={15} />
        <FileName name={file.name} />
      </div>
    );
  return (
    <div className={styles.tabs} role="group" aria-label={t`Files`}>
      {files.map((one, index) => (
        <button
          key={index}
          type="button"
          aria-label={one.name}
          aria-pressed={index === current}
          onClick={() => onShow(one)}
        >
          <FileIcon file={one} size={15} />
          <FileName name={one.name} />
        </button>
      ))}
    </div>
  );
}

function Content({ file }: { file: StoredFile }) {
  const [view, setView] = useState<"pages" | "text">("pages");
  const kind = fileKind(file);
  if (kind === "other") return <NoPreview file={file} />;
  if (kind === "audio") return <AudioPlayer file={file} />;
  if (!hasPages(file)) return <ExcerptView file={file} />;
  // A picture's text can't be copied, searched or read aloud.
  const views = kind === "pdf" && (
    <Segments
      size="sm"
      label={t`Show as`}
      value={view}
      options={[
        { value: "pages", label: t`Pages` },
        { value: "text", label: t`Text` },
      ]}
      onChange={setView}
    />
  );
  return (
    <div className={styles.content}>
      {view === "pages" ? <PagesView file={file} /> : <ExcerptView file={file} />}
      {views && <div className={styles.views}>{views}</div>}
    </div>
  );
}

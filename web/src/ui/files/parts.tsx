/** The small parts that a file is shown with. */
import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import {
  Download,
  File,
  FileHeadphone,
  FileImage,
  FileSpreadsheet,
  FileText,
  type LucideIcon,
} from "lucide-react";
import { downloadUrl, fileKind, hasPages, splitName } from "@/model/files";
import type { FileKind, StoredFile } from "@/model/files";
import type { Tone } from "../Badge";
import buttons from "../Button.module.css";
import { formatSize } from "../format";
import { Tooltip } from "../Tooltip";
import styles from "./files.module.css";
import { useFileServer } from "./server";
import { useIsNear } from "./useIsNear";

const LOOKS: Record<FileKind, [LucideIcon, Tone]> = {
  pdf: [FileText, "danger"],
  image: [FileImage, "paused"],
  audio: [FileHeadphone, "warning"],
  table: [FileSpreadsheet, "success"],
  document: [FileText, "accent"],
  text: [FileText, "neutral"],
  other: [File, "neutral"],
};

export function FileIcon({ file, size = 18 }: { file: { type: string }; size?: number }) {
  const [Icon, tone] = LOOKS[fileKind(file)];
  return (
    <span className={styles.icon} data-tone={tone}>
      <Icon size={size} aria-hidden />
    </span>
  );
}

export function IconTile({ file }: { file: { type: string } }) {
  return (
    <span className={styles.thumbnail}>
      <FileIcon file={file} />
    </span>
  );
}

/** A small picture of the first page once it is on screen, and until then the icon. */
export function Thumbnail({ file }: { file: StoredFile }) {
  const [ref, isNear] = useIsNear();
  const query = useFileServer().picture(file);
  const { data } = useQuery({ ...query, subscribed: isNear && hasPages(file) });
  return (
    <span ref={ref} className={styles.thumbnail}>
      {data ? <img src={data} alt="" draggable={false} /> : <FileIcon file={file} />}
    </span>
  );
}

/** A long name loses its middle, not its ending. */
export function FileName({ name }: { name: string }) {
  const [stem, ending] = splitName(name);
  return (
    <span className={styles.name} title={name}>
      <bdi>{stem}</bdi>
      {ending}
    </span>
  );
}

/** For example "PDF · 120 kB". */
export function fileFacts({ name, size }: { name: string; size: number }): string {
  const format = splitName(name)[1].slice(1).toUpperCase();
  return [format, formatSize(Number(size))].filter(Boolean).join(" · ");
}

export function DownloadLink({ file }: { file: StoredFile }) {
  return (
    <Tooltip content={t`Download`}>
      <a
        className={clsx(buttons.button, buttons.square, buttons.ghost, buttons.md)}
        href={downloadUrl(file)}
        download
        aria-label={t`Download ${{ name: file.name }}`}
      >
        <Download size={16} aria-hidden />
      </a>
    </Tooltip>
  );
}

export function AudioPlayer({ file }: { file: StoredFile }) {
  return (
    <audio
      className={styles.audio}
      controls
      preload="metadata"
      src={downloadUrl(file)}
      aria-label={file.name}
    />
  );
}

import { useQuery } from "@tanstack/react-query";
import { excerptForm, fileKind, hasPages, type StoredFile } from "@/model/files";
import { ExcerptTable } from "./ExcerptView";
import styles from "./files.module.css";
import { FileIcon } from "./parts";
import { useFileServer } from "./server";
import { useIsNear } from "./useIsNear";

const WIDTH = 800;
const ROWS = 6;
const CHARACTERS = 800;

/** The top of a file's content. */
export default function Glimpse({ file, onClick }: { file: StoredFile; onClick: () => void }) {
  const [ref, isNear] = useIsNear();
  const server = useFileServer();
  const isDrawn = hasPages(file);
  const picture = useQuery({ ...server.picture(file, 1, WIDTH), subscribed: isNear && isDrawn });
  const excerpt = useQuery({
    ...server.excerpt(file, excerptForm(file)),
    subscribed: isNear && !isDrawn,
  });
  const { data, error } = isDrawn ? picture : excerpt;
  return (
    // The card's button does the same for the keyboard.
    <div
      ref={ref}
      className={styles.glimpse}
      data-kind={data && fileKind(file)}
      aria-hidden
      onClick={onClick}
    >
      {typeof data === "string" ? (
        <img src={data} alt="" draggable={false} />
      ) : data?.rows.length ? (
        <ExcerptTable columns={data.columns} rows={data.rows.slice(0, ROWS)} />
      ) : data ? (
        <pre>{data.text.slice(0, CHARACTERS)}</pre>
      ) : (
        <p>
          <FileIcon file={file} size={22} />
          {error?.message}
        </p>
      )}
    </div>
  );
}

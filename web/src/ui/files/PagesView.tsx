import { plural, t } from "@lingui/core/macro";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, RotateCw, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { CSSProperties } from "react";
import { fileKind, type StoredFile } from "@/model/files";
import { Button, IconButton } from "../Button";
import { formatNumber } from "../format";
import { Input } from "../Input";
import { isEnter } from "../keys";
import { Loading, Spinner } from "../Spinner";
import { NoPreview } from "./NoPreview";
import { useFileServer } from "./server";
import { useIsNear } from "./useIsNear";
import styles from "./viewer.module.css";

/** At 1 a PDF is as wide as the viewer, and an image fits in it whole. */
const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
/** A picture is asked for in a few widths, so that a resize seldom needs another. */
const WIDTHS = [800, 1400, 2200, 3200];
const MARGIN = 12;

function useSize(element: HTMLElement | null) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.offsetHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

/** The pages of a PDF or an image, as pictures. Only those near the screen are fetched. */
export function PagesView({ file }: { file: StoredFile }) {
  const { data, error, refetch } = useQuery(useFileServer().pages(file));
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const room = useSize(scroller);
  const [page, setPage] = useState(1);
  const [zoom, setZoom] = useState(1);
  const [turns, setTurns] = useState(0);
  const middle = useRef<{ x: number; y: number }>(null);
  useLayoutEffect(() => {
    if (!scroller || !middle.current) return;
    scroller.scrollTo(
      middle.current.x * scroller.scrollWidth - scroller.clientWidth / 2,
      middle.current.y * scroller.scrollHeight - scroller.clientHeight / 2,
    );
  }, [scroller, zoom, turns]);
  const wentTo = useRef<number>(null);
  if (error) return <NoPreview file={file} error={error} onRetry={() => void refetch()} />;
  if (!data) return <Loading />;

  const last = data.sizes.length;
  const sheets = () => [...scroller!.querySelectorAll<HTMLElement>("figure")];
  const goTo = (wanted: number) => {
    const number = Math.min(Math.max(wanted, 1), last);
    scroller!.scrollTo({ top: sheets()[number - 1]!.offsetTop - MARGIN });
    wentTo.current = scroller!.scrollTop;
    setPage(number);
  };
  const followScroll = () => {
    const { scrollTop, clientHeight, scrollHeight } = scroller!;
    if (scrollTop === wentTo.current) return;
    wentTo.current = null;
    // The line moves down as the end nears, so that short first and last pages get their turn.
    const line = scrollTop + clientHeight * (scrollTop / Math.max(1, scrollHeight - clientHeight));
    setPage(Math.max(1, sheets().findLastIndex(({ offsetTop }) => offsetTop <= line) + 1));
  };
  const keepingPlace = (change: () => void) => () => {
    const { scrollLeft, scrollTop, clientWidth, clientHeight, scrollWidth, scrollHeight } =
      scroller!;
    middle.current = {
      x: (scrollLeft + clientWidth / 2) / scrollWidth,
      y: scrollTop === 0 && last > 1 ? 0 : (scrollTop + clientHeight / 2) / scrollHeight,
    };
    change();
  };
  const zoomBy = (steps: number) =>
    keepingPlace(() => setZoom(ZOOMS[ZOOMS.indexOf(zoom) + steps] ?? zoom));

  return (
    <>
      <div className={styles.tools}>
        {last > 1 && <Paging page={page} last={last} onGo={goTo} />}
        <div>
          <IconButton icon={ZoomOut} label={t`Zoom out`} onClick={zoomBy(-1)} />
          <Button
            variant="ghost"
            className={styles.zoom}
            title={t`Fit`}
            onClick={keepingPlace(() => setZoom(1))}
          >
            {zoom === 1 ? t`Fit` : `${formatNumber(zoom)}×`}
          </Button>
          <IconButton icon={ZoomIn} label={t`Zoom in`} onClick={zoomBy(1)} />
          <IconButton
            icon={RotateCw}
            label={t`Rotate`}
            onClick={keepingPlace(() => setTurns((turns + 1) % 4))}
          />
        </div>
      </div>
      <div
        ref={setScroller}
        className={styles.pages}
        role="region"
        aria-label={file.name}
        tabIndex={0}
        onScroll={followScroll}
      >
        {room.width > 0 &&
          data.sizes.map(([across = 1, down = 1], index) => {
            const ratio = turns % 2 ? down / across : across / down;
            const whole =
              fileKind(file) === "image" ? (room.height - 2 * MARGIN) * ratio : Infinity;
            const width = Math.floor(Math.min(room.width - 2 * MARGIN, whole) * zoom);
            const sheet = { file, scroller, turns, width, height: width / ratio };
            return <Sheet key={index} number={index + 1} {...sheet} />;
          })}
        {data.count > last && (
          <p>
            {plural(
              { count: data.count - last },
              {
                one: "Download the file to see # more page.",
                other: "Download the file to see # more pages.",
              },
            )}
          </p>
        )}
      </div>
    </>
  );
}

interface PagingProps {
  page: number;
  last: number;
  onGo: (page: number) => void;
}

function Paging({ page, last, onGo }: PagingProps) {
  const [typed, setTyped] = useState<string>();
  const go = () => {
    if (typed) onGo(Number(typed));
    setTyped(undefined);
  };
  return (
    <div className={styles.paging}>
      <IconButton icon={ChevronUp} label={t`Previous page`} onClick={() => onGo(page - 1)} />
      <IconButton icon={ChevronDown} label={t`Next page`} onClick={() => onGo(page + 1)} />
      <Input
        aria-label={t`Page`}
        inputMode="numeric"
        value={typed ?? page}
        style={{ "--digits": String(last).length } as CSSProperties}
        onFocus={({ target }) => target.select()}
        onChange={({ target }) => setTyped(target.value.replace(/\D/g, ""))}
        onBlur={go}
        onKeyDown={(event) => isEnter(event) && go()}
      />
      <span>{t`of ${{ count: formatNumber(last) }}`}</span>
    </div>
  );
}

interface SheetProps {
  file: StoredFile;
  number: number;
  scroller: Element | null;
  turns: number;
  /** On screen, after the turns. */
  width: number;
  height: number;
}

function Sheet({ scroller, ...sheet }: SheetProps) {
  const [ref, isNear] = useIsNear(scroller);
  return (
    <figure ref={ref} style={{ width: sheet.width, height: sheet.height }}>
      {isNear && <Picture {...sheet} />}
    </figure>
  );
}

function Picture({ file, number, turns, width, height }: Omit<SheetProps, "scroller">) {
  const upright = turns % 2 ? { width: height, height: width } : { width, height };
  // Small print is easier to read when it is drawn larger and scaled down.
  const needed = upright.width * Math.max(devicePixelRatio, 1.5);
  const { data, error, refetch } = useQuery({
    ...useFileServer().picture(file, number, WIDTHS.find((one) => one >= needed) ?? WIDTHS.at(-1)),
    placeholderData: keepPreviousData,
  });
  if (error) return <NoPreview file={file} error={error} onRetry={() => void refetch()} />;
  if (!data) return <Spinner size={18} />;
  return (
    <img
      src={data}
      alt={t`Page ${number} of ${{ name: file.name }}`}
      draggable={false}
      style={{ ...upright, rotate: `${turns * 90}deg` }}
    />
  );
}

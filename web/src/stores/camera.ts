import type { Point, Rect } from "@/model/geometry";

/** What commands may ask of the canvas, which they don't import. */
export interface Camera {
  fit: () => void;
  zoomBy: (factor: number) => void;
  resetZoom: () => void;
  /** Pans as little as it takes to show `rect`. */
  bringIntoView: (rect: Rect) => void;
  centre: () => Point;
  /** Where the pointer is, if it is over the canvas. */
  pointer: () => Point | undefined;
  toScreen: (point: Point) => Point;
  focus: () => void;
  /** The whole graph as an image file. */
  picture: (format: "png" | "svg") => Promise<Blob>;
}

let mounted: Camera | undefined;

export const camera = (): Camera | undefined => mounted;

export function mountCamera(next: Camera): () => void {
  mounted = next;
  return () => {
    if (mounted === next) mounted = undefined;
  };
}

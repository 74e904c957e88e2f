import { create } from "zustand";
import { persist } from "zustand/middleware";
import { selectVisit } from "./run";

interface DockState {
  open: boolean;
  height: number;
}

export const useDock = create<DockState>()(
  persist((): DockState => ({ open: false, height: 320 }), { name: "graphwright.timeline" }),
);

export function toggleTimeline(): void {
  useDock.setState(({ open }) => ({ open: !open }));
}

export function inspectVisit(id: string): void {
  selectVisit(id);
  useDock.setState({ open: true });
}

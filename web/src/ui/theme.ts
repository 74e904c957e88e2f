import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

export const useTheme = create<{ theme: Theme }>()(
  persist((): { theme: Theme } => ({ theme: "system" }), { name: "graphwright.theme" }),
);

export function setTheme(theme: Theme): void {
  useTheme.setState({ theme });
}

export function followTheme(): void {
  const apply = () => (document.documentElement.dataset.theme = useTheme.getState().theme);
  apply();
  useTheme.subscribe(apply);
}

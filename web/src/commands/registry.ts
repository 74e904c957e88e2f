/** Every command, once. Menus, buttons, keys, the palette and the shortcut sheet all read this. */
import type { Command } from "./command";
import { EDITING } from "./editing";
import { EXPORTING } from "./exporting";
import { formatKeys } from "./keys";
import { SELECTING, VIEWING } from "./navigating";
import { RUNNING } from "./running";

export const COMMAND_GROUPS: Record<string, Record<string, Command>> = {
  Edit: EDITING,
  Select: SELECTING,
  Run: RUNNING,
  View: VIEWING,
  Export: EXPORTING,
};

const ALL = { ...EDITING, ...SELECTING, ...RUNNING, ...VIEWING, ...EXPORTING };

export type CommandId = keyof typeof ALL;

export const COMMANDS: Record<CommandId, Command> = ALL;

export const isEnabled = (command: Command): boolean => command.isEnabled?.() ?? true;

export function runCommand(id: CommandId): void {
  if (isEnabled(COMMANDS[id])) COMMANDS[id].run();
}

export function shortcutOf({ keys }: Command): string | undefined {
  return keys?.[0] && formatKeys(keys[0]);
}

import { t } from "@lingui/core/macro";
import { Download } from "lucide-react";
import { IconButton, Menu, MenuSeparator } from "@/ui";
import { CommandItem } from "../controls/CommandControls";

export function ExportMenu() {
  return (
    <Menu trigger={<IconButton icon={Download} label={t`Export`} />}>
      <CommandItem id="exportPython" />
      <CommandItem id="exportPythonSplit" />
      <CommandItem id="export" />
      <CommandItem id="exportWithTests" />
      <CommandItem id="exportYaml" />
      <MenuSeparator />
      <CommandItem id="exportMermaid" />
      <CommandItem id="exportAscii" />
      <MenuSeparator />
      <CommandItem id="exportPng" />
      <CommandItem id="exportSvg" />
    </Menu>
  );
}

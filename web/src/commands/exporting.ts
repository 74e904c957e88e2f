import { msg, t } from "@lingui/core/macro";
import {
  Braces,
  FileCode,
  FileDiff,
  FileImage,
  Files,
  FileText,
  FlaskConical,
  PenTool,
  Workflow,
} from "lucide-react";
import {
  exportDraft,
  TESTS_IN_FILE,
  type ExportedFile,
  type ExportForm,
  type ExportOptions,
} from "@/api/export";
import { camera } from "@/stores/camera";
import { useDocument } from "@/stores/document";
import { showPanel } from "@/stores/editor";
import { toast, toastError } from "@/ui/Toast";
import type { Command } from "./command";

const KEEP_URL_MS = 60_000;

function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}

/** Downloads the draft as it is on the canvas, also if it isn't saved yet. */
export async function saveExport(form: ExportForm, options?: ExportOptions): Promise<void> {
  const { document, id } = useDocument.getState();
  if (!document) return;
  try {
    const file = await exportDraft(document, id, form, options);
    // Fetch both files first, so that a failure doesn't leave the user with only one.
    const files = file.helpers ? [file, await exportDraft(document, id, "helpers")] : [file];
    for (const { text, filename } of files) save(new Blob([text]), filename);
    if (form === "python") explainPython(file);
  } catch (error) {
    toastError(error);
  }
}

function explainPython({ helpers, passages }: ExportedFile): void {
  toast(t`Exported. This code runs outside the sandbox.`);
  if (helpers) toast(t`There are two files. Keep \`${helpers}\` in the same folder as the code.`);
  if (passages) {
    toast(t`The code also needs its passages, in the same folder.`, {
      action: { label: t`Download them`, onClick: () => void saveExport("passages") },
    });
  }
}

async function savePicture(format: "png" | "svg"): Promise<void> {
  try {
    const picture = await camera()?.picture(format);
    if (picture) save(picture, `${useDocument.getState().document?.name || t`Workflow`}.${format}`);
  } catch (error) {
    toastError(error);
  }
}

const asText = (form: ExportForm) => () => void saveExport(form);

export const EXPORTING = {
  code: { title: msg`Show the Python`, icon: FileCode, run: () => showPanel("code") },
  exportPython: { title: msg`Export as Python`, icon: FileCode, run: asText("python") },
  exportPythonSplit: {
    title: msg`Export as two Python files`,
    detail: msg`The helpers go in a second file.`,
    icon: Files,
    run: () => void saveExport("python", { split: true }),
  },
  export: { title: msg`Export as JSON`, icon: Braces, run: asText("json") },
  exportWithTests: {
    title: msg`Export as JSON with tests`,
    detail: TESTS_IN_FILE,
    icon: FlaskConical,
    run: () => void saveExport("json", { tests: true }),
  },
  exportYaml: {
    title: msg`Export as YAML`,
    detail: msg`The same workflow, easier to review.`,
    icon: FileDiff,
    run: asText("yaml"),
  },
  exportMermaid: { title: msg`Export as Mermaid`, icon: Workflow, run: asText("mermaid") },
  exportAscii: { title: msg`Export as ASCII`, icon: FileText, run: asText("ascii") },
  exportPng: { title: msg`Export as PNG`, icon: FileImage, run: () => void savePicture("png") },
  exportSvg: { title: msg`Export as SVG`, icon: PenTool, run: () => void savePicture("svg") },
} satisfies Record<string, Command>;

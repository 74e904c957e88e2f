/** The uploads that no value holds yet. They are kept here, so that they go on while their form is closed. */
import { t } from "@lingui/core/macro";
import { createContext, useContext, useEffect, useId } from "react";
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { fileKey, type StoredFile } from "@/model/files";
import { formatSize } from "../format";
import { toast } from "../Toast";
import { useFileServer, type FileServer } from "./server";

export interface Upload {
  key: number;
  /** The control that it is for. */
  slot: string;
  file: File;
  /** For a control of one file: what it held at the start. */
  replaces?: string;
  sentBytes: number;
  stored?: StoredFile;
  failure?: { message: string; isFinal: boolean };
  controller: AbortController;
}

const useStore = create<{ uploads: Upload[]; slotsOnScreen: string[] }>(() => ({
  uploads: [],
  slotsOnScreen: [],
}));
let lastKey = 0;

/** A form's name. Without one, closing the form cancels its uploads. */
export const UploadScope = createContext<string | null>(null);

const inScope = (scope: string) => (upload: Upload) => upload.slot.startsWith(`${scope}\n`);
const isUnderWay = ({ failure }: Upload) => !failure;

/** Whether a form must wait before it is sent. */
export function useIsUploading(scope: string): boolean {
  return useStore(({ uploads, slotsOnScreen }) =>
    uploads.some(
      (upload) =>
        inScope(scope)(upload) && isUnderWay(upload) && slotsOnScreen.includes(upload.slot),
    ),
  );
}

function update(key: number, change: Partial<Upload>): void {
  useStore.setState(({ uploads }) => ({
    uploads: uploads.map((upload) => (upload.key === key ? { ...upload, ...change } : upload)),
  }));
}

function remove(isMeant: (upload: Upload) => boolean): Upload[] {
  const { uploads } = useStore.getState();
  const removed = uploads.filter(isMeant);
  for (const { controller } of removed) controller.abort();
  if (removed.length > 0) useStore.setState({ uploads: uploads.filter((one) => !isMeant(one)) });
  return removed;
}

export const cancelUploads = (scope: string): void => void remove(inScope(scope));

async function refusalOf(file: File, server: FileServer): Promise<string | undefined> {
  const limit = await server.maxBytes();
  if (file.size > limit)
    return t`It is ${{ size: formatSize(file.size) }}, and the limit for a file is ${{ limit: formatSize(limit) }}.`;
  // A folder that is dropped looks like a file until it is read.
  const reader = file.stream().getReader();
  return reader.read().then(
    () => void reader.cancel(),
    () => t`It can’t be read. It is a folder, or it was moved or changed.`,
  );
}

async function send({ key, file, controller: { signal } }: Upload, server: FileServer) {
  try {
    const message = await refusalOf(file, server);
    if (message) return update(key, { failure: { message, isFinal: true } });
    const onProgress = (sentBytes: number) => update(key, { sentBytes });
    update(key, { stored: await server.upload(file, onProgress, signal) });
  } catch (error) {
    update(key, { failure: { message: (error as Error).message, isFinal: false } });
  }
}

addEventListener("beforeunload", (event) => {
  if (useStore.getState().uploads.some(isUnderWay)) event.preventDefault();
});

interface Holder {
  label: string;
  files: readonly StoredFile[];
  isSingle?: boolean;
  onChange: (files: StoredFile[]) => void;
}

/** Uploads files for one control, and adds them to its `files` in the order that they were chosen. */
export function useUploads({ label, files, isSingle, onChange }: Holder) {
  const server = useFileServer();
  const [scope, id] = [useContext(UploadScope), useId()];
  const slot = scope === null ? id : `${scope}\n${label}`;
  const uploads = useStore(useShallow((state) => state.uploads.filter((one) => one.slot === slot)));
  const held = new Set(files.map(fileKey));
  const replaces = isSingle ? [...held].join() : undefined;

  useEffect(() => {
    useStore.setState(({ slotsOnScreen }) => ({ slotsOnScreen: [...slotsOnScreen, slot] }));
    return () => {
      useStore.setState(({ slotsOnScreen }) => ({
        slotsOnScreen: slotsOnScreen.toSpliced(slotsOnScreen.indexOf(slot), 1),
      }));
      if (scope === null && remove((one) => one.slot === slot).some(isUnderWay))
        toast(t`An upload was cancelled, because its form was closed.`, { tone: "danger" });
    };
  }, [slot, scope]);

  // An upload stays until the value holds it, since two controls' changes at once may undo each other.
  useEffect(() => {
    const going = uploads.filter(isUnderWay);
    const firstOpen = going.findIndex(({ stored }) => !stored);
    const done = firstOpen < 0 ? going : going.slice(0, firstOpen);
    const added = done.filter(({ stored }) => !held.has(fileKey(stored!)));
    const distinct = new Map(added.map(({ stored }) => [fileKey(stored!), stored!]));
    if (!added[0]) remove((one) => done.includes(one));
    else if (added[0].replaces === replaces)
      onChange([...(isSingle ? [] : files), ...distinct.values()]);
    else {
      // Rows have moved, so this may be another row's control by now.
      const message = t`The value here changed during the upload.`;
      update(added[0].key, { stored: undefined, failure: { message, isFinal: false } });
    }
  });

  return {
    uploads,
    isUploading: uploads.some(isUnderWay),
    hasFailure: !uploads.every(isUnderWay),
    add: (chosen: readonly File[]) => {
      if (isSingle) remove((one) => one.slot === slot);
      const added = chosen.map((file) => {
        const controller = new AbortController();
        return { key: ++lastKey, slot, file, replaces, sentBytes: 0, controller };
      });
      useStore.setState((state) => ({ uploads: [...state.uploads, ...added] }));
      for (const upload of added) void send(upload, server);
    },
    retry: (upload: Upload) => {
      update(upload.key, { failure: undefined, sentBytes: 0, replaces });
      void send(upload, server);
    },
    cancel: (upload: Upload) => void remove(({ key }) => key === upload.key),
  };
}

export type Uploads = ReturnType<typeof useUploads>;

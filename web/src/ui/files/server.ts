import { createContext, useContext } from "react";
import type { fileServer } from "@/api/files";

export type FileServer = typeof fileServer;

/** This folder makes no requests of its own. The app gives it the ones for files. */
export const FileServerContext = createContext<FileServer | null>(null);

export const useFileServer = (): FileServer => useContext(FileServerContext)!;

import { io } from "socket.io-client";
import { Decoder, Encoder, PacketType } from "socket.io-parser";
import { parseJson } from "@/json";
import type { RunEvent } from "./types";

/** In the Socket.IO protocol, an event of the main namespace is its packet type and then JSON. */
class LosslessDecoder extends Decoder {
  override add(packet: unknown): void {
    const type = PacketType.EVENT;
    if (typeof packet !== "string" || !packet.startsWith(`${type}[`)) return super.add(packet);
    this.emitReserved("decoded", { type, nsp: "/", data: parseJson(packet.slice(1)) });
  }
}

const socket = io({
  transports: ["websocket"],
  parser: { Encoder, Decoder: LosslessDecoder },
  autoConnect: false,
  reconnectionDelay: 300,
  reconnectionDelayMax: 2000,
});

export function connectSocket(): void {
  socket.connect();
}

export function disconnectSocket(): void {
  socket.disconnect();
}

/** The socket reconnects by itself after `down`, but not after `refused`. */
export function onLink(listener: (link: "up" | "down" | "refused") => void): void {
  socket.on("connect", () => listener("up"));
  socket.on("disconnect", (reason) => {
    if (reason !== "io client disconnect") listener(socket.active ? "down" : "refused");
  });
  socket.on("connect_error", () => listener(socket.active ? "down" : "refused"));
}

function whileConnected(subscribe: () => void): () => void {
  if (socket.connected) subscribe();
  socket.on("connect", subscribe);
  return () => socket.off("connect", subscribe);
}

/** Delivers each event of a run once and in order, from its first, through any reconnection. */
export function watchRun(
  run: string,
  onEvent: (event: RunEvent) => void,
  onErased: () => void,
): () => void {
  let after = 0;
  const receive = (event: RunEvent) => {
    if (event.run !== run || event.seq <= after) return;
    after = event.seq;
    onEvent(event);
  };
  const erased = (message: { run: string }) => message.run === run && onErased();
  socket.on("event", receive);
  socket.on("erased", erased);
  const stop = whileConnected(() => socket.emit("watch", { run, after }));
  return () => {
    stop();
    socket.off("event", receive);
    socket.off("erased", erased);
    if (socket.connected) socket.emit("unwatch", { run });
  };
}

/** Tells the workflow's revision at once, after each save, and after a reconnection. One at a time. */
export function watchWorkflow(
  workflow: string,
  onRevision: (revision: number) => void,
): () => void {
  const receive = ({ id, revision }: { id: string; revision: number }) =>
    id === workflow && onRevision(revision);
  socket.on("workflow", receive);
  const stop = whileConnected(() => socket.emit("watch_workflow", { workflow }));
  return () => {
    stop();
    socket.off("workflow", receive);
    if (socket.connected) socket.emit("unwatch", { workflow });
  };
}

/** How many approvals the account can answer: in the watched workspace, and in each other that has any. */
export interface InboxCounts {
  pending: number;
  elsewhere?: Record<string, number>;
}

export function watchInbox(workspace: string, onCounts: (counts: InboxCounts) => void): void {
  socket.on("inbox", onCounts);
  whileConnected(() => socket.emit("watch_inbox", { workspace }));
}

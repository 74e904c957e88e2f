/** How a node type looks where the catalog isn't loaded: an approver may not read it. */
import {
  Box,
  Boxes,
  Code,
  Globe,
  Merge,
  OctagonX,
  PencilLine,
  Repeat,
  Sparkles,
  Split,
  Timer,
  UserCheck,
  type LucideIcon,
} from "lucide-react";
import { own } from "@/model/values";

const ICONS: Record<string, LucideIcon> = {
  set: PencilLine,
  router: Split,
  code: Code,
  llm: Sparkles,
  approval: UserCheck,
  fail: OctagonX,
  join: Merge,
  subgraph: Boxes,
  map: Repeat,
  http: Globe,
  wait: Timer,
};
const TONES: Record<string, string> = { llm: "paused", approval: "warning" };

export const typeIcon = (type: string): LucideIcon => own(ICONS, type) ?? Box;
export const typeTone = (type: string): string => own(TONES, type) ?? "neutral";

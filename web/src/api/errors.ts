import { t } from "@lingui/core/macro";
import type { Diagnostic } from "./types";

export interface Refusal {
  code: string;
  message: string;
  field?: string;
  revision?: number;
  passwords?: boolean;
  single_sign_on?: boolean;
  used?: boolean;
  diagnostics?: Diagnostic[];
}

/** An error from the server. If the server didn't answer, the status is 0 and the code is `offline`. */
export class ApiError extends Error {
  readonly code: string;

  constructor(
    readonly status: number,
    readonly refusal: Refusal,
  ) {
    super(refusal.message);
    this.code = refusal.code;
  }
}

export function isRefusal(error: unknown, code: string): error is ApiError {
  return error instanceof ApiError && error.code === code;
}

export function unreachable(): ApiError {
  return new ApiError(0, {
    code: "offline",
    message: t`The server can’t be reached. Check that Graphwright is running.`,
  });
}

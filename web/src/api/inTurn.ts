/** Runs at most `atOnce` jobs at a time, in order. A job whose signal fires while it waits never starts. */
export function inTurn(atOnce: number) {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async <Result>(signal: AbortSignal, job: () => Promise<Result>): Promise<Result> => {
    if (running < atOnce) running++;
    else await new Promise<void>((start) => waiting.push(start));
    try {
      signal.throwIfAborted();
      return await job();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}

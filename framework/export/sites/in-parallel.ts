const LANES = 8;

/** Does `work` for a few items at a time. After a failure it starts no more, and throws once all have ended. */
export async function inParallel<T>(
  items: readonly T[],
  signal: AbortSignal,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const waiting = items.values();
  const errors: unknown[] = [];
  async function drain(): Promise<void> {
    for (const item of waiting) {
      if (errors.length > 0 || signal.aborted) return;
      await work(item).catch((error: unknown) => errors.push(error));
    }
  }
  await Promise.all(Array.from({ length: LANES }, drain));
  signal.throwIfAborted();
  if (errors.length > 0) throw errors[0];
}

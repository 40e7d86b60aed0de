import { setTimeout as sleep } from "node:timers/promises";
import { TsdbtError } from "../../errors/error.ts";
import { TransientError } from "./http.ts";

export const DEFAULT_RETRIES = 5;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
/** All the waits that a publisher may ask for during one request. */
const PATIENCE_MS = 15 * 60_000;
/** Being told to wait is not a failure, so it is allowed this many times as often. */
const WAITS_PER_RETRY = 4;

export interface RetryOptions {
  readonly retries: number;
  readonly signal: AbortSignal;
  readonly onRetry?: (reason: string, waitMs: number) => void;
}

/** Runs `attempt` until it throws no `TransientError`, or the bounds are reached. */
export async function withRetries<T>(options: RetryOptions, attempt: () => Promise<T>): Promise<T> {
  let spent = 0;
  let waitedMs = 0;
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      options.signal.throwIfAborted();
      if (!(error instanceof TransientError)) throw error;
      spent += error.waitMs === undefined ? 1 : 1 / WAITS_PER_RETRY;
      const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
      const waitMs = Math.max(error.waitMs ?? 0, backoffMs);
      waitedMs += waitMs;
      if (waitedMs > PATIENCE_MS) throw giveUp(error, `it asks us to wait ${Math.round(waitMs / 1000)} s`);
      if (spent > options.retries) throw giveUp(error, tries === 1 ? "tried once" : `tried ${tries} times`);
      options.onRetry?.(error.message, waitMs);
      await sleep(waitMs, undefined, { signal: options.signal });
    }
  }
}

function giveUp(error: TransientError, why: string): TsdbtError {
  return new TsdbtError("publisher", `${error.message} (${why})`, {
    hint: error.hint ?? "Check the address, or run the extract again later. `retries:` allows more tries.",
    details: error.details,
    location: error.location,
  });
}

/** Reads a `Retry-After` header, which is seconds or a date. */
export function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const waitMs = /^\d+(\.\d+)?$/.test(header.trim()) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

import type { MessagePort } from "node:worker_threads";

/** Slots of the shared array, through which the main thread reaches a worker that never yields. */
export const SENT = 0;
export const PAUSED = 1;

export interface WorkerSetup {
  readonly dataDir: string;
  readonly isNew: boolean;
  /** Carries bytes of Postgres's protocol to the worker, then null to shut down. */
  readonly input: MessagePort;
  readonly signals: Int32Array;
}

export type WorkerMessage =
  | Uint8Array
  | { readonly kind: "ready" | "taken" | "closed" }
  /** The worker has halted, and waits to be ended. `exception`: C++ code threw. */
  | { readonly kind: "exception" | "crash"; readonly reason: string };

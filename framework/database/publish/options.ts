import type { RelationName } from "../quote.ts";

export const DEFAULT_LOCK_WAIT_MS = 60_000;

export interface LockWaitOptions {
  /** How long readers may keep publishing waiting. */
  readonly lockWaitMs?: number;
  readonly signal?: AbortSignal;
  /** Told who is in the way, whenever that changes. */
  readonly onWait?: (note: string) => void;
}

export interface PublishOptions extends LockWaitOptions {
  readonly draft: RelationName;
  readonly target: RelationName;
  /** Whether this run goes on to rebuild a relation, which may then stay on the old version until its turn. */
  readonly willRebuild?: (relation: RelationName) => boolean;
  /** Whether the old version's grants of a privilege pass to the draft. By default all do. */
  readonly keepsPrivilege?: (privilege: string) => boolean;
}

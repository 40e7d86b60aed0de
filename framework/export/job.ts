import type { Connection } from "../database/connection.ts";
import type { ExportPlan } from "./plan-export.ts";

/** What a format's writer works with. The connection is inside the snapshot. */
export interface ExportJob extends ExportPlan {
  readonly connection: Connection;
  /** The absolute path to write. Nothing is there yet. */
  readonly draft: string;
  readonly signal: AbortSignal;
  readonly progress: (rows: number) => void;
}

export interface Written {
  readonly rows: number;
  /** A few more words for the result's line. */
  readonly detail?: string;
  readonly notes: readonly string[];
}

export type Writer = (job: ExportJob) => Promise<Written>;

import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Http } from "../../extract/http/http.ts";
import type { Invocation } from "../../invocation.ts";
import type { Problems } from "../problems.ts";
import type { Dict } from "../project.ts";

/** What each way of getting a package works with. */
export interface Fetching {
  readonly invocation: Invocation;
  readonly problems: Problems;
  readonly http: Http;
  /** Packages are put together here, and moved into place only once all have arrived. */
  readonly stagingDir: string;
}

/** One version of a package, on disk. */
export interface Fetched {
  readonly dir: string;
  /** What the lock file says of it. */
  readonly pin: Dict;
  /** For the log: where it came from. */
  readonly description: string;
}

export function newFolder({ stagingDir }: Fetching): string {
  return mkdtempSync(join(stagingDir, "package-"));
}

import satisfies from "semver/functions/satisfies.js";
import { listOf } from "./plain-data.ts";

/** The release of dbt whose behaviour and artifacts tsdbt follows. */
export const DBT_VERSION = "1.11.7";

/** Whether `version` meets all of dbt's comparisons, such as `[">=1.0.0", "<2.0.0"]`. */
export function meetsVersions(version: string, comparisons: string | readonly string[] | null | undefined): boolean {
  const range = listOf(comparisons).join(" ").replaceAll(",", " ");
  return satisfies(version, range, { includePrerelease: true, loose: true });
}

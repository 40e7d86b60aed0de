import { fitName } from "../../database/publish/names.ts";

export const HISTORY_COLUMNS = ["_valid_from", "_valid_to", "_record_hash"];
export const OUR_COLUMNS = ["_loaded_at", ...HISTORY_COLUMNS];
/** No table can have these. `xmin` and `xmax` are common in spatial data. */
const SYSTEM_COLUMNS = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];

/** Lower case, with `_` for each character that is not a letter or a digit. */
export function plainName(publisherName: string): string {
  const name = publisherName.normalize("NFC").toLowerCase();
  return name.replace(/[^\p{L}\p{M}\p{N}]/gu, "_") || "_";
}

/** `name` within Postgres's limit, numbered if it is taken. */
export function freeName(name: string, taken: ReadonlySet<string>): string {
  for (let number = 1; ; number++) {
    const candidate = fitName(name, number === 1 ? "" : `_${number}`);
    if (!taken.has(candidate) && !OUR_COLUMNS.includes(candidate) && !SYSTEM_COLUMNS.includes(candidate))
      return candidate;
  }
}

/** Whether this is what GIS programs call the row number that they add to an export, and count afresh each time. */
export function isRowNumber(name: string): boolean {
  return name === "FID" || /^(objectid(_\d+)?|ogc_fid|esri_oid)$/i.test(name);
}

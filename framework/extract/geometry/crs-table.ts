// The build replaces this module with its value, so that Esri's 16 MB list is neither shipped nor read by the command.
import { createRequire } from "node:module";
import { crsKeys } from "./crs-definition.ts";

interface EsriSystem {
  readonly wkid: number;
  readonly latestWkid: number;
  readonly wkt: string;
  readonly deprecated: string;
}

function deriveTable(): string {
  const load = createRequire(import.meta.url);
  const systems = ["geogcs", "projcs"].flatMap((kind) =>
    Object.values(load(`@esri/proj-codes/pe_list_${kind}.json`) as Record<string, EsriSystem[]>).flat(),
  );
  const rank = (system: EsriSystem): number => system.latestWkid + (system.deprecated === "yes" ? 1e6 : 0);
  const srids = new Map<string, number>();
  for (const { wkid, latestWkid, wkt } of systems.sort((a, b) => rank(a) - rank(b))) {
    if (wkid !== latestWkid || wkid > 32767) srids.set(String(wkid), latestWkid);
    const { definition, named } = crsKeys(wkt);
    if (!srids.has(definition)) srids.set(definition, latestWkid);
    else if (srids.get(definition) !== latestWkid && !srids.has(named)) srids.set(named, latestWkid);
  }
  return [...srids].map(([key, srid]) => ` ${key}=${srid}`).join("");
}

/** Entries of the form ` key=srid`, keyed by Esri's well-known ids and by `crsKeys`. Searching it beats parsing it. */
export const CRS_TABLE = deriveTable();

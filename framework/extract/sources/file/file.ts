import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { withGeometry } from "../../formats/geometry-columns.ts";
import { ROW_CHOICES } from "../../formats/label-rows.ts";
import { FORMATS, openTable, SHAPEFILE_SIDECARS } from "../../formats/open-table.ts";
import type { Table } from "../../formats/table.ts";
import type { Source, SourceContext, SourceType } from "../../source.ts";
import { closeAll, versionOfAll, type Origin } from "./origin.ts";
import { originOf, placeSettings } from "./place.ts";
import { readResumably } from "./resumable.ts";

const settings = placeSettings.extend({
  format: z.enum(FORMATS).optional(),
  member: z.string().min(1).optional(),
  sheet: z.union([z.string(), z.number().transform(String)]).optional(),
  encoding: z.string().optional(),
  delimiter: z.string().optional(),
  skip_rows: z.int().min(0).optional(),
  units_row: z.enum(ROW_CHOICES).optional(),
  totals_row: z.enum(ROW_CHOICES).optional(),
  geometry: z.union([z.string(), z.strictObject({ x: z.string(), y: z.string() })]).optional(),
  srid: z.int().min(1).max(998_999).optional(),
});

type Settings = z.infer<typeof settings>;

export const file: SourceType<Settings> = { settings, open: openFile };

function openFile(given: Settings, context: SourceContext): Source {
  const origins = [originOf(given, context), ...sidecarsOf(given, context)];
  const options = {
    ...given,
    skipRows: given.skip_rows,
    unitsRow: given.units_row,
    totalsRow: given.totals_row,
    isDiscreet: context.hasExclusions,
    warn: (message: string) => context.warn(message),
  };
  let table: Table;
  return {
    version: (previous) => versionOfAll(origins, previous),
    async describe() {
      const files = [];
      for (const origin of origins) files.push(await origin.open());
      const [main, ...beside] = files.filter((each) => each !== undefined);
      table = await openTable(main!, beside, options);
      if (given.geometry !== undefined) table = await withGeometry(table, given.geometry, main!.name, options);
      return table.description;
    },
    read: (request) => readResumably(table, request),
    close: () => closeAll(origins),
  };
}

/** The other parts of a shapefile that is not zipped. */
function sidecarsOf(place: Settings, context: SourceContext): Origin[] {
  const address = place.path ?? place.url ?? "";
  const [, stem, extension = "", query = ""] = /^(.*)\.(shp|dbf)(\?.*)?$/i.exec(address) ?? [];
  if (stem === undefined) return [];
  const wanted = extension.toLowerCase() === "dbf" ? ["cpg"] : SHAPEFILE_SIDECARS;
  return wanted.flatMap((sidecar) => {
    const [lower, upper] = [`${stem}.${sidecar}`, `${stem}.${sidecar.toUpperCase()}`];
    if (place.url !== undefined) {
      return originOf({ ...place, url: (/[A-Z]/.test(extension) ? upper : lower) + query }, context, true);
    }
    const path = [lower, upper].find((each) => existsSync(resolve(context.projectDir, each)));
    return path === undefined ? [] : originOf({ path }, context);
  });
}

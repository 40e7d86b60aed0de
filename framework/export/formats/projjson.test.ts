import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { lacksGdal } from "../../testing/export-fixture.ts";
import { createDatabase } from "../../testing/index.ts";
import { toProjJson } from "./projjson.ts";

/** The same unit is printed with more or fewer digits. */
function projString(definition: string): string[] {
  const text = execFileSync("gdalsrsinfo", ["-o", "proj4", definition], { encoding: "utf8" });
  return text
    .trim()
    .split(" ")
    .filter((term) => !term.startsWith("+towgs84"))
    .map((term) => term.replace(/\d+\.\d+/, (number) => Number(number).toPrecision(9)));
}

test.skipIf(lacksGdal())("PROJ takes the description for the same system, even without its code", async () => {
  const database = await createDatabase({ postgis: true });
  const systems = await database.query(
    "select srid, srtext as wkt from spatial_ref_sys where srid in (4269, 3857, 2227, 3435, 5070, 2056, 3031)",
  );
  expect(systems).toHaveLength(7);
  for (const crs of systems) {
    expect(projString(JSON.stringify({ ...toProjJson(crs), id: undefined, name: "unknown" }))).toEqual(
      projString(`EPSG:${Number(crs.srid)}`),
    );
  }
});

test("refuses a system that it cannot describe", () => {
  expect(() => toProjJson({ srid: 1, wkt: 'PROJCS["x",PROJECTION["Krovak"]]' })).toThrow("cannot be described");
  expect(() => toProjJson({ srid: 1, wkt: null })).toThrow("SRID 1 has no srtext");
});

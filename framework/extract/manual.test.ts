import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createExtractFixture, manifestOf, things } from "../testing/extract-fixture.ts";
import { createProject, serveHttp } from "../testing/index.ts";

const PAGE = readFileSync(new URL("../../docs/extract.md", import.meta.url), "utf8");
const blockWith = (text) => PAGE.split(/^```\w*\n/m).find((block) => block.includes(text));

test("the manual's CI recipe builds a project on a sample, and its model reads the load log", async () => {
  const files = {
    "models/named.sql": "select id, name from {{ source('city', 'things') }}",
    "models/log.yml": blockWith("name: schema_snapshots"),
    "models/last_loads.sql": blockWith("source('tsdbt', 'loads')"),
  };
  const city = await createExtractFixture({ key: "id" }, { files, rows: things(600) });
  const commands = [...blockWith("runs-on:").matchAll(/run: npx tsdbt (.*)/g)].map(([, command]) => command.split(" "));
  expect(commands).toHaveLength(2);
  for (const command of commands) expect(await city.runInProcess(...command)).toMatchObject({ code: 0 });
  expect(await city.values("select count(*)::int from named")).toEqual([[500]]);
  expect(await city.values("select table_name, rows_read::int from last_loads")).toEqual([["things", 500]]);
});

test("the manual's extractor loads every page", async () => {
  const station = (id) => ({ id, name: `Station ${id}`, lon: -87, lat: 41 });
  const { url } = await serveHttp((_request, response, { searchParams }) =>
    response.end(
      JSON.stringify(searchParams.has("after") ? { stations: [station(2)] } : { stations: [station(1)], next: "1" }),
    ),
  );
  const project = await createProject({
    "stations.ts": blockWith("export default defineExtractor"),
    "manifest.yml": manifestOf({ stations: { type: "custom", module: "stations.ts", url, key: "id" } }),
  });
  await project.runInProcess("extract");
  expect(await project.query("select sum(id)::int, min(st_x(geom)) from raw.stations")).toEqual([{ sum: 3, min: -87 }]);
});

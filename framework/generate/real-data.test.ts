import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cleanUpLater, createFolder, createProject, hasServer, hasShared, sharedPath } from "../testing/index.ts";
import { serveLoopback, socrataPublisher } from "../testing/publishers/index.ts";

const pathOf = (file) => sharedPath(`data/socrata/${file}`);
const json = (file) => JSON.parse(readFileSync(pathOf(file), "utf8"));

const MART = `select areas.area_numbe as area, count(racks.rack_id) as racks
from {{ ref('stg_socrata__community_areas') }} as areas
left join {{ ref('stg_socrata__bike_racks') }} as racks
    on st_contains(areas.geom, st_setsrid(st_makepoint(racks.longitude, racks.latitude), 4326))
group by areas.area_numbe`;

const FACTS = `select
    (select count(*) || ' ' || sum(latitude) from {{ ref('stg_socrata__incidents') }}) as incidents,
    (select count(*) || ' ' || sum(tot_install) from {{ ref('stg_socrata__bike_racks') }}) as racks,
    (select count(*) || ' ' || sum(area_numbe) || ' ' || sum(st_npoints(geom)) from {{ ref('stg_socrata__community_areas') }}) as areas,
    (select count(*) || ' ' || sum(racks) from {{ ref('racks_by_area') }}) as mart`;

function files(url) {
  return {
    "manifest.yml": `name: city
sources:
  - name: socrata
    schema: raw
    tables:
      - name: incidents
        extract: { type: socrata, url: "${url}", dataset: 3k2p-39jp }
      - name: bike_racks
        extract: { type: file, path: ${JSON.stringify(pathOf("chicago-bike-racks.csv"))}, key: [rackid] }
      - name: community_areas
        extract: { type: file, path: ${JSON.stringify(pathOf("chicago-community-areas.geojson"))} }
`,
    "models/marts/racks_by_area.sql": `{{ config(materialized='table') }}\n${MART}`,
    "models/marts/racks_by_area.yml":
      "models:\n  - name: racks_by_area\n    columns: [{ name: area, data_tests: [unique] }]\n",
  };
}

for (const kind of ["server", "native", "pglite"]) {
  test.skipIf(!hasShared || (!hasServer && kind !== "pglite"))(
    `real data is extracted, staged, built and tested on ${kind === "server" ? "a server" : `a local ${kind} database`}`,
    { timeout: 300_000 },
    async () => {
      const dataset = { ...json("seattle-911.3k2p-39jp.view.json"), rows: json("seattle-911.3k2p-39jp.resource.json") };
      const server = await serveLoopback(socrataPublisher([dataset]));
      cleanUpLater(() => server.close());
      const project =
        kind === "server"
          ? await createProject(files(server.url))
          : createFolder(files(server.url), { TSDBT_LOCAL: kind });
      async function run(command, expected = 0) {
        const result = await project.run(...command);
        expect(result.code, result.output).toBe(expected);
        return result;
      }

      await run(["extract"]);
      await run(["generate", "staging", "--source", "socrata"]);
      await run(["build", "--select", "staging+"]);
      await run(["test"]);
      const { stdout } = await run(["show", "--quiet", "--output", "json", "--inline", FACTS]);
      // One rack, by the airport, lies outside every area.
      expect(JSON.parse(stdout).show).toEqual([
        { incidents: "1000 47617.992930343", racks: "5164 8675", areas: "77 3003 52641", mart: "77 5163" },
      ]);

      project.write(
        "models/marts/racks_by_area.sql",
        `${project.read("models/marts/racks_by_area.sql")}\nunion all select 32, 0`,
      );
      await run(["run", "--select", "racks_by_area"]);
      expect((await run(["test"], 1)).output).toContain("unique_racks_by_area_area");
    },
  );
}

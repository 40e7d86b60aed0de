import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createProject, serverTest } from "../framework/testing/index.ts";
import { ROOT } from "./root-project.ts";
import { addresses, sampleProject } from "./testing/sample-project.ts";

test("the manifest names the real services", async () => {
  const washington = (host, organization, service) =>
    `https://${host}.arcgis.com/${organization}/arcgis/rest/services/${service}`;
  expect(new Set(await addresses(ROOT, { CENSUS_API_KEY: "not-a-real-key" }))).toEqual(
    new Set([
      "https://data.cityofchicago.org",
      "https://datacatalog.cookcountyil.gov",
      "https://api.census.gov",
      "https://www2.census.gov/geo/tiger",
      "https://download.geofabrik.de/north-america/us/illinois-latest.osm.pbf",
      "https://bikeindex.org",
      "https://opendata-downloads.s3.amazonaws.com/opa_properties_public.csv",
      "https://opendata-downloads.s3.amazonaws.com/assessments.csv",
      "https://services.arcgis.com/fLeGjb7u4uXqeF9q/arcgis/rest/services/PWD_PARCELS/FeatureServer/0",
      washington("services", "Ej0PsM5Aw677QF1W", "PARCEL_ADDRESS_PUB_AREA_3069/FeatureServer/0"),
      washington("services2", "1UvBaQ5y1ubjUPmd", "Tax_Parcels/FeatureServer/0"),
      washington("services6", "z6WYi9VRHfgwgtyW", "Parcels/FeatureServer/0"),
      washington("services1", "ozNll27nt9ZtPWOn", "Parcels/FeatureServer/0"),
      ...[0, 1, 2].map((layer) => washington("services", "jsIt88o09Q0r1j8h", `Current_Parcels/FeatureServer/${layer}`)),
    ]),
  );
});

serverTest("the demo ignores DATABASE_URL, and loads into DEMO_DATABASE_URL", async () => {
  await sampleProject();
  const project = await createProject();
  const demo = (env) =>
    promisify(execFile)("npm", ["run", "demo"], {
      cwd: ROOT,
      env: { ...project.env, DEMO_LOCAL_DIR: join(project.dir, "db"), ...env },
    });
  const schemas = () => project.query("select nspname from pg_namespace where nspname in ('raw', 'tsdbt')");

  const { stdout } = await demo({});
  expect(stdout).toMatch(/generated[^]*Sample Area \d+/);
  expect(stdout).toMatch(/77 rows to exports\/community_area_cycling.geojson/);
  expect(await schemas()).toEqual([]);

  await demo({ DATABASE_URL: undefined, DEMO_DATABASE_URL: project.url });
  expect(await project.query("select count(*)::int from community_area_cycling")).toEqual([{ count: 77 }]);
});

import { expect } from "vitest";
import { sharedPath, sharedTest } from "../../framework/testing/index.ts";
import { parcelPublisher } from "../samples/parcels/publisher.ts";
import { sampleProject } from "../testing/sample-project.ts";

/** The city's downloads, each with the columns that give it the shape of the portal's API. */
const FILES = {
  traffic_crashes: [
    "socrata/chicago-traffic-crashes.csv",
    `crash_record_id, timestamp '1899-12-30' + crash_date::float8 * interval '1 day' as crash_date, first_crash_type,
    street_no, street_direction, street_name, dooring_i,
    {% for name in ['injuries_total', 'injuries_fatal', 'injuries_incapacitating', 'latitude', 'longitude'] %}
    nullif({{ name }}, '')::numeric as {{ name }}{{ ',' if not loop.last }}{% endfor %}`,
  ],
  bike_racks: [
    "socrata/chicago-bike-racks.csv",
    `address as location, rackid as name, totinstall::numeric as quantity,
    st_setsrid(st_makepoint(longitude::float8, latitude::float8), 4326) as geom`,
  ],
  bike_routes: ["formats/chicago-bike-routes.zip", "street, bikeroute as displayrou, geom"],
  community_areas: ["socrata/chicago-community-areas.geojson", "area_numbe, community, geom"],
};

sharedTest("the city's real crash, rack and route files go through the marts", async () => {
  const project = await sampleProject(parcelPublisher(0));
  const tables = Object.entries(FILES).map(([name, [file, columns]]) => {
    project.write(
      `models/staging/chicago/stg_chicago__${name}.sql`,
      `select ${columns} from {{ source('real', '${name}') }}`,
    );
    project.remove(`models/staging/chicago/stg_chicago__${name}.yml`);
    return { name, extract: { type: "file", path: sharedPath(`data/${file}`) } };
  });
  project.write("models/real.yml", JSON.stringify({ sources: [{ name: "real", schema: "real", tables }] }));
  for (const command of ["extract", "build"]) await project.succeed(command, "--select", "+path:models/marts/chicago");

  const [facts] = await project.query(`select
    (select count(*)::int from bike_crashes) as crashes,
    (select array[sum(crashes), sum(severity_score)]::int[] from bike_crash_hotspots) as hotspots,
    (select sum(bike_crashes)::int from community_area_cycling) as crashes_in_areas,
    (select array[count(racks), sum(racks)]::int[] from bike_parking) as parking,
    (select area_name from community_area_cycling order by racks desc limit 1) as most_racks,
    (select json_object_agg(quality, n) from (
      select quality, count(*) as n from cycling_infrastructure where source = 'city' group by quality
    ) as kinds) as bikeways,
    (select bool_and(geom @ st_makeenvelope(-88, 41.6, -87.5, 42.1, 4326)) from cycling_infrastructure) as is_in_chicago`);
  // Counted in the files with other tools. Proposed and recommended routes are not infrastructure.
  expect(facts).toEqual({
    crashes: 7,
    hotspots: [7, 16],
    crashes_in_areas: 7,
    parking: [4627, 8675],
    most_racks: "Loop",
    bikeways: { painted: 89, shared: 7, trail: 48 },
    is_in_chicago: true,
  });
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createExtractFixture, things } from "../../../testing/extract-fixture.ts";
import { sharedPath, sharedTest } from "../../../testing/index.ts";

const readShared = (name) => JSON.parse(readFileSync(sharedPath(`data/socrata/${name}.json`), "utf8"));

test("loads every column type exactly", async () => {
  const ring = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 0],
  ];
  const cases = {
    amount: ["number", "12345678901234567890.123456789", "12345678901234567890.123456789"],
    done: ["checkbox", false, "false"],
    local: ["calendar_date", "2014-10-13T01:02:03.456", "2014-10-13 01:02:03.456"],
    site: ["url", { url: "http://a.example" }, '{"url": "http://a.example"}'],
    novel: ["hologram", "text", '"text"'],
    constructor: ["text", null, null],
    words: ["text", "a\tb\\n\n\0", "a\tb\\n\n\uFFFD"],
  };
  const pick = (index) => Object.fromEntries(Object.entries(cases).map(([name, parts]) => [name, parts[index]]));
  const city = await createExtractFixture(
    {},
    {
      columns: {
        ...pick(0),
        fixed: "date",
        place: "location",
        the_geom: "multipolygon",
        xmin: "number",
        ":@computed_region_a": "number",
      },
      rows: [
        {
          ...pick(1),
          fixed: "2014-10-14T07:00:00.000Z",
          place: { latitude: "2", longitude: "1" },
          the_geom: { type: "MultiPolygon", coordinates: [[ring]] },
          xmin: "5",
        },
      ],
    },
  );
  expect((await city.extract()).output).toMatch(/NUL characters[^]*'xmin' is stored as xmin_2/);
  expect(
    await city.query(
      `select ${Object.keys(cases)
        .map((name) => `${name}::text`)
        .join()} from raw.things`,
    ),
  ).toEqual([pick(2)]);
  expect(
    await city.values("select fixed, st_asewkt(place_geom) as place, st_asewkt(geom), xmin_2::int from raw.things"),
  ).toEqual([
    [new Date("2014-10-14T07:00Z"), "SRID=4326;POINT(1 2)", "SRID=4326;MULTIPOLYGON(((0 0,1 0,1 1,0 0)))", 5],
  ]);
  expect(Object.keys((await city.query("table raw.things"))[0]).join()).not.toContain("computed");
});

test("reads API 3.0 with an app token, and says when it is missing", async () => {
  const city = await createExtractFixture({ api: 3.0 }, { rows: things(7), appToken: "t0ken" });
  expect((await city.runInProcess("extract")).output).toMatch(/answered 403[^]*Check `app_token`/);
  city.env.TOKEN = "t0ken";
  city.configure({ api: "3.0", app_token: "{{ env_var('TOKEN') }}", page_size: 2, where: "id > 1", exclude: "name" });
  await city.extract();
  expect(await city.values("select sum(id)::int from raw.things")).toEqual([[27]]);
  expect(city.server.requests.filter(({ path }) => path.startsWith("/resource"))).toEqual([]);
});

sharedTest.each([
  ["seattle-911.3k2p-39jp", "count(geom), sum(latitude)", "(1000,47617.992930343)"],
  ["seattle-private-schools.gza6-uqxz", "count(geom), sum(objectid)", "(80,3240)"],
  ["chicago-landmark-districts.zidz-sdfj", "count(designation_date)", "(10)"],
  [
    "demo-all-types.2asz-g9qq",
    "money_column, document ->> 'filename', st_y(geom)",
    "(1000000,ping-pong.gif,47.5982815480005)",
  ],
  ["demo-checkbox.w8wm-g3qx", "count(*), count(checkbox), sum(checkbox::int)", "(3,2,1)"],
])("loads the real dataset %s", async (name, facts, expected) => {
  const city = await createExtractFixture({ key: ":id", page_size: 300 }, { rows: readShared(`${name}.resource`) });
  Object.assign(city.dataset, readShared(`${name}.view`), { id: city.dataset.id });
  await city.extract();
  expect(await city.values(`select row(${facts})::text from raw.things`)).toEqual([[expected]]);
});

/** A value of the `rows.json` export, as the query API would send it. */
function served(value, type) {
  if (type === "location") return { human_address: value[0], latitude: value[1], longitude: value[2] };
  return type === "point" ? { type: "Point", coordinates: value.match(/[-\d.]+/g).map(Number) } : value;
}

sharedTest.each([
  ["chicago-cta-bus-stops.mq3i-nnqe", "boardings", "(11593,1054478.0)"],
  ["chicago-bike-racks.wqi3-vy2p", "totinstall", "(86,110.000000)"],
  ["nyc-school-points.a3nt-yts4", "boronum", "(1992,5307)"],
])("loads the rows of the real export %s", async (name, summed, expected) => {
  const { meta, data } = readShared(`${name}.rows`);
  const own = [...meta.view.columns.entries()].filter(([, column]) => column.dataTypeName !== "meta_data");
  const city = await createExtractFixture();
  city.dataset.columns = own.map(([, column]) => column);
  city.dataset.rows = data.map((row) =>
    Object.fromEntries(own.map(([index, column]) => [column.fieldName, served(row[index], column.dataTypeName)])),
  );
  await city.extract();
  expect(await city.values(`select row(count(geom), sum(${summed}))::text from raw.things`)).toEqual([[expected]]);
});

test("warns of coordinates that are not degrees, until `srid` names their CRS", async () => {
  const rows = [{ spot: { type: "Point", coordinates: [1_170_000, 1_900_000] } }];
  const city = await createExtractFixture({}, { columns: { spot: "point" }, rows });
  expect((await city.extract()).output).toContain("Some coordinates are not degrees");
  city.configure({ srid: 3435 });
  await city.extract();
  await city.runInProcess("accept", "city.things");
  expect((await city.extract()).output).not.toContain("WARN");
  expect(await city.values("select st_srid(geom) from raw.things")).toEqual([[3435]]);
});

import { expect, test } from "vitest";
import { eventually, serverTest, sharedPath, sharedTest } from "../../framework/testing/index.ts";
import { parcelPublisher } from "../samples/parcels/publisher.ts";
import { sampleProject } from "../testing/sample-project.ts";

const FOLDER = "models/intermediate/chicago";
const CORNER = { chicago_metro_bounds: [-87.82, 41.65, -87.79, 41.69] };
const ADDRESSES = `select distinct on (1) {{ normalized_address('line', 'city', 'state') }} as address, 'typed' as source, geom
  from public.typed where {{ normalized_address('line', 'city', 'state') }} is not null order by 1, geom`;

/** The cache and its geocoder, on the addresses of table `typed`. */
async function cacheProject(lines) {
  const project = await sampleProject(parcelPublisher(0));
  project.write(`${FOLDER}/int_source_addresses.sql`, ADDRESSES);
  await project.query("create extension if not exists postgis");
  await project.query(`create table typed (line text, city text default 'Chicago', state text default 'IL',
    geom geometry(Point, 4326))`);
  await project.query("insert into typed (line) select unnest($1::text[])", [lines]);
  const command = (name, vars) => [
    name,
    "--select",
    "+geocoded_address_cache",
    "--vars",
    JSON.stringify({ ...CORNER, ...vars }),
  ];
  return {
    ...project,
    command,
    extract: (vars = {}) => project.succeed(...command("extract", vars)),
    build: (vars = {}, ...flags) => project.succeed(...command("build", vars), ...flags),
    async rows(table = "geocoded_address_cache") {
      const rows = await project.query(`select *, geocoded_at::text from ${table} order by address`);
      return Object.fromEntries(rows.map((row) => [row.address.split(",")[0], row]));
    },
  };
}

const statuses = (rows) => Object.fromEntries(Object.entries(rows).map(([address, row]) => [address, row.status]));
const changed = (before, after) =>
  Object.keys(after).filter((key) => after[key].geocoded_at !== before[key]?.geocoded_at);

test("the cache has a row for each address, and redoes only what a new threshold, vintage or source affects", async () => {
  const project = await cacheProject([
    "250 N Ashwood Ave",
    " 0250 north ashwood avenue. ",
    "250-252 N Ashwood Ave Apt 3",
    "250 N ASHWOOD AV #2",
    "003XX E 2ND ST",
    "250 N Ashwod Ave",
    "250 S Ashwood Ave",
    "99000 N Ashwood Ave",
    "250 E 99th St",
    "350 E 2nd Ct",
    "1 W North Avenue",
    "1 O'Hare St'); drop table typed; --",
    "Ashwood Ave",
    "",
    null,
  ]);
  await project.query("insert into typed values ('5 E Given St', 'Chicago', 'IL', 'SRID=4326;POINT(-87.8 41.67)')");
  await project.query("insert into typed values ('260 N Ashwood Ave', 'Cicero', 'IL')");
  await project.extract();
  await project.build();
  const first = await project.rows();
  expect(statuses(first)).toEqual({
    "5 E GIVEN ST": "source",
    "250 N ASHWOOD AVE": "matched",
    "3XX E 2ND ST": "matched",
    "250 N ASHWOD AVE": "unmatched",
    "250 S ASHWOOD AVE": "unmatched",
    "260 N ASHWOOD AVE": "unmatched",
    "99000 N ASHWOOD AVE": "unmatched",
    "250 E 99TH ST": "unmatched",
    "350 E 2ND CT": "unmatched",
    "1 W NORTH AVE": "unmatched",
    "1 OHARE ST DROP TABLE TYPED": "unmatched",
  });
  expect(first["3XX E 2ND ST"]).toMatchObject({
    normalized_input: "350 E 2ND ST, CHICAGO, IL",
    rating: 1,
    tiger_vintage: 2023,
    rating_threshold: 9,
  });
  const ownSettings = `select from pg_db_role_setting join pg_database on pg_database.oid = setdatabase
    where datname = current_database() and setconfig::text like '%tiger%'`;
  expect(await project.query(ownSettings)).toEqual([]);

  await project.query("delete from typed where line like '%XX%'");
  await project.build({}, "--full-refresh");
  expect(await project.rows()).toEqual(first);

  await project.build({ chicago_geocode_threshold: 12 });
  const lenient = await project.rows();
  expect(changed(first, lenient)).toEqual(["250 N ASHWOD AVE"]);
  expect(lenient["250 N ASHWOD AVE"]).toMatchObject({ geom: first["250 N ASHWOOD AVE"].geom, rating_threshold: 12 });

  await project.query("update raw.tiger_cook_edges set vintage = 2024");
  await project.query("update typed set geom = 'SRID=4326;POINT(-87.8 41.68)' where line = '250 E 99th St'");
  await project.build();
  const newer = await project.rows();
  expect(statuses(newer)).toEqual({ ...statuses(first), "250 E 99TH ST": "source" });
  expect(Object.values(newer).filter((row) => row.tiger_vintage === 2024)).toHaveLength(9);
});

serverTest("addresses stay pending with the reason, then are geocoded in batches that outlast a kill", async () => {
  const project = await cacheProject(["150 N Ashwood Ave", "250 N Ashwood Ave", "350 N Ashwood Ave"]);
  const role = await project.createRole();
  await project.query(`grant create on schema public to ${role.name}`);
  await project.query(`grant select on typed to ${role.name}`);
  await project.query(`create schema raw authorization ${role.name}`);
  project.env.DATABASE_URL = role.url;
  await project.extract();
  expect(await project.build()).toContain("3 addresses wait for the geocoder");
  const waiting = { status: "pending", reason: expect.stringContaining("permission denied"), geom: null };
  expect(Object.values(await project.rows())).toMatchObject([waiting, waiting, waiting]);

  await project.query(`alter role ${role.name} superuser`);
  const holder = await project.connect();
  await holder.query("begin; lock geocoded_address_cache in share mode");
  const vars = { chicago_geocode_batch: 1 };
  const running = project.spawn(...project.command("build", vars));
  await running.waitForOutput("geocoded 1 of 3");
  await running.kill("SIGKILL");
  await holder.query("rollback");
  const sessions = () => project.query("select from pg_stat_activity where usename = $1", [role.name]);
  await eventually(async () => (await sessions()).length === 0);
  const kept = await project.rows("geocoded_address_cache__tsdbt_progress");
  expect(kept).toHaveProperty("150 N ASHWOOD AVE");
  await project.build(vars);
  const done = await project.rows();
  expect(done).toMatchObject(kept);
  expect(Object.values(statuses(done))).toEqual(["matched", "matched", "matched"]);
});

sharedTest(
  "on real TIGER edges, an address inside a range lands on that edge, and an unknown street on none",
  async () => {
    const project = await cacheProject([]);
    project.write(
      "models/real.yml",
      `sources: [{ name: real, schema: raw, tables: [{ name: edges, extract: { type: file, path: ${sharedPath("data/tiger/tl_2020_37143_edges.zip")} } }] }]`,
    );
    // The county's faces and places are not among the files, so all of it counts as one town.
    const staged = {
      cook_edges: "select 2020 as vintage, * from {{ source('real', 'edges') }}",
      cook_faces:
        "select distinct unnest(array[tfidl, tfidr]) as tfid, '1' as placefp from {{ source('real', 'edges') }}",
      illinois_places: "select '37' as statefp, '1' as placefp, 'Hertford' as name",
    };
    for (const [table, sql] of Object.entries(staged)) {
      project.write(`models/staging/chicago/stg_tiger__${table}.sql`, sql);
      project.remove(`models/staging/chicago/stg_tiger__${table}.yml`);
    }
    const vars = { chicago_metro_bounds: [-77, 36, -76.35, 37] };
    await project.extract(vars);
    // Numbers that only one range of their street holds. Some lie east of the metro area.
    await project.query(`create table expected as
    with ranges as (
      select tlid, fullname, geom, lfromadd::int as low, ltoadd::int as high from raw.edges where lfromadd ~ '^\\d+$'
      union all select tlid, fullname, geom, rfromadd::int, rtoadd::int from raw.edges where rfromadd ~ '^\\d+$'
    ), picked as (select *, low + (high - low) / 4 * 2 as number from ranges)
    select number || ' ' || fullname as line, st_transform(geom, 4326) as edge, st_xmin(geom) < -76.35 as is_inside
    from picked where 1 = (
      select count(*) from ranges where fullname = picked.fullname and number between symmetric low and high and (number - low) % 2 = 0
    ) order by md5(tlid || ' ' || number) limit 100`);
    await project.query(`insert into typed select line, 'Hertford', 'NC' from expected
    union all values ('101 Xylophone Quarry Rd', 'Hertford', 'NC')`);
    project.write(
      "models/landed.sql",
      `select line, is_inside, status, st_distance(geom::geography, edge::geography) as metres from public.expected
    join {{ ref('geocoded_address_cache') }} on address = {{ normalized_address('line', "'Hertford'", "'NC'") }}`,
    );
    await project.succeed("build", "--select", "+landed", "--vars", JSON.stringify(vars));

    const landed = await project.query("table landed");
    expect(landed).toHaveLength(100);
    // The geocoder sets a point 10 m to the side of the street.
    expect(landed.filter((row) => row.is_inside && !(row.status === "matched" && row.metres < 10.1))).toEqual([]);
    expect(new Set(landed.filter((row) => !row.is_inside).map((row) => row.status))).toEqual(new Set(["unmatched"]));
    expect((await project.rows())["101 XYLOPHONE QUARRY RD"]).toMatchObject({ status: "unmatched", geom: null });
  },
);

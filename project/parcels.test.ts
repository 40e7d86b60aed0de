import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createFolder, hasShared, serverTest, sharedPath } from "../framework/testing/index.ts";
import { copyRootProject } from "./root-project.ts";
import { COUNTIES, COUNTY_EDITED_AT, placeOf } from "./samples/parcels/counties.ts";
import { lotBehind, lotsWith, ringOf, squareFeet } from "./samples/parcels/lots.ts";
import { parcelPublisher } from "./samples/parcels/publisher.ts";
import { parcelNumberOf, rowCount } from "./samples/parcels/rows.ts";
import { ASOTIN, STATE_FILE_DATE, THURSTON } from "./samples/parcels/state.ts";
import { expectOnlyLoopback, sampleProject } from "./testing/sample-project.ts";

/** Three neighbourhoods of King, and one or two of each other county. */
const SCALE = 0.0012;
const EXTRACT = ["extract", "--select", "source:wa_counties", "source:wa_state"];
const MARTS = ["--select", "+models/marts/parcels"];
const BUILD = ["build", "--warn-error", ...MARTS];

async function succeed(project, args) {
  const { code, output } = await project.runInProcess(...args);
  expect(code, output).toBe(0);
}

async function column(project, sql) {
  return (await project.query(sql)).map((row) => Object.values(row)[0]).sort();
}

function builtModels(project) {
  return JSON.parse(project.read("target/run_results.json"))
    .results.filter((result) => result.unique_id.startsWith("model.") && result.adapter_response.code !== "UNCHANGED")
    .map((result) => result.unique_id.split(".").at(-1));
}

function addCounty(project, name, block) {
  const manifest = project.read("manifest.yml");
  project.write("manifest.yml", manifest.replace("      - name: king\n", `      - name: ${name}${block}\n$&`));
  project.write(`models/staging/parcels/stg_parcels__${name}.sql`, `{{ conform_parcels('${name}') }}\n`);
}

/** Compares a county's marts with what the sample publisher planted, parcel by parcel. */
async function expectPlanted(project, county, { marksStacks = false, keysUnits = false } = {}) {
  const place = placeOf(county, SCALE);
  const uid = (lot, floor = 0) => `${county.fips}-${county.idOf(parcelNumberOf(lot) + floor)}`;
  const planted = (...faults) => faults.flatMap((fault) => lotsWith(fault, place).map((lot) => uid(lot))).sort();
  const found = (relation, condition, value = "parcel_uid") =>
    column(project, `select distinct ${value} from ${relation} where county_fips = '${county.fips}' and ${condition}`);
  const findings = (kind, value) => found("parcel_findings", `finding_kind = '${kind}'`, value);
  const pair = (a, b) => (a < b ? `${a} ${b}` : `${b} ${a}`);
  const PAIR = "parcel_uid || ' ' || other_parcel_uid";
  const stacks = (...floors) =>
    lotsWith("stacked", place)
      .flatMap((lot) => floors.map(([a, b]) => pair(uid(lot, a), uid(lot, b))))
      .sort();
  const [withGround, upstairs] = [
    [
      [0, 1],
      [0, 2],
    ],
    [1, 2],
  ];
  const addresses = (fault) =>
    lotsWith(fault, place)
      .map((lot) => String(100 + lot))
      .sort();
  const NUMBER = "split_part(address, ' ', 1)";

  expect({
    repaired: await found("dim_parcel", "is_repaired"),
    merged: await found("dim_parcel", "source_record_count = 2"),
    sharedIds: await found("dim_parcel", "duplicate_uid"),
    badAreas: await found("dim_parcel", "area_mismatch"),
    badZips: await found("dim_parcel", "zip_implausible"),
    inactive: await found("dim_parcel", "not is_active"),
    noShape: await found("parcels_rejected", "rejection_reason = 'missing_geometry'"),
    noArea: await found("parcels_rejected", "rejection_reason = 'geometry_unrepairable'"),
    noId: await found("parcel_findings", "finding_kind = 'quarantined' and parcel_uid is null", NUMBER),
    encroachments: await findings("encroachment", PAIR),
    coincident: await found("fct_parcel_overlap", "overlap_class = 'coincident'", PAIR),
    unflagged: await findings("unflagged_coincident", PAIR),
    differing: await findings("attribute_difference"),
    otherAddress: await found("fct_parcel_reconciliation", "situs_address_status = 'disagree'"),
    drifted: await found("fct_parcel_reconciliation", "value_drift and status = 'both_match'"),
    countyOnly: await findings("ours_only"),
    stateOnly: await findings("theirs_only"),
    stateNoId: await findings("theirs_unidentified", NUMBER),
    stateShapes: await found("parcel_findings", "geom_source = 'state'", "finding_kind"),
    units: await found("fct_parcel_reconciliation", "status like 'both%'", "sub_address_status"),
  }).toEqual({
    repaired: planted("bow_tie"),
    merged: keysUnits ? planted("split") : planted("split", "units"),
    sharedIds: keysUnits ? planted("units") : [],
    badAreas: planted("bad_acres"),
    badZips: county.town ? planted("bad_zip") : [],
    inactive: marksStacks ? planted("retired") : [],
    noShape: planted("missing_shape"),
    noArea: planted("collapsed"),
    noId: addresses("missing_id"),
    encroachments: lotsWith("encroaching", place)
      .map((lot) => pair(uid(lot), uid(lotBehind(lot))))
      .sort(),
    coincident: marksStacks ? stacks(...withGround) : [],
    unflagged: marksStacks ? [] : stacks(...withGround, upstairs),
    differing: county.keepsCodes ? planted("readdressed", "changed_use") : planted("readdressed"),
    otherAddress: planted("readdressed"),
    drifted: planted("revalued"),
    countyOnly: planted("county_only", "sliver"),
    stateOnly: planted("state_only", "missing_shape", "collapsed"),
    stateNoId: addresses("missing_id"),
    stateShapes: ["theirs_only", "theirs_unidentified"],
    units: ["incomparable"],
  });

  const unmapped = "land_use is null and land_use_method = 'unmapped'";
  if (county.keepsCodes) expect(await found("dim_parcel", unmapped)).toEqual(planted("unknown_use"));
  else expect(await found("dim_parcel", `not (${unmapped})`)).toEqual([]);

  // Whatever CRS the county published in, its lots come back to where the state has them.
  const [furthest] = await found(
    "dim_parcel join (select parcel_id_nr as parcel_uid, geom as theirs from raw.wa_state_parcels) as state using (parcel_uid)",
    "source_record_count = 1 and not duplicate_uid and not is_repaired",
    "max(st_hausdorffdistance(geom, theirs))",
  );
  expect(furthest).toBeLessThan(6);
  const [sliver] = lotsWith("sliver", place);
  const [drawn] = await found("parcel_findings", `parcel_uid = '${uid(sliver)}'`, "st_area(st_transform(geom, 2927))");
  expect(drawn).toBeCloseTo(squareFeet(ringOf(place, sliver, "sliver")), 1);

  const each = place.neighbourhoods;
  expect(await project.query(`select * from agg_county_summary where county_fips = '${county.fips}'`)).toMatchObject([
    {
      county_name: county.name,
      source_rows: rowCount(place, "county"),
      published_records: rowCount(place, "county") - (keysUnits ? 4 : 5) * each,
      quarantined_rows: 3 * each,
      repaired_rows: each,
      encroachments: each,
      stale_days: Math.floor((COUNTY_EDITED_AT - STATE_FILE_DATE) / 86_400_000),
      is_sample: true,
    },
  ]);
  const duplicates = "check_name = 'indistinguishable_duplicates'";
  expect(await found("agg_quality_scorecard", duplicates, "array[flagged, checked]")).toEqual([[each, 2 * each]]);
}

test("finds just what was planted, and after one county republishes builds only that county again", async () => {
  const publisher = parcelPublisher(SCALE);
  const project = await sampleProject(publisher);
  await succeed(project, EXTRACT);
  await succeed(project, BUILD);

  await expectPlanted(project, COUNTIES.king);
  await expectPlanted(project, COUNTIES.pierce, { marksStacks: true, keysUnits: true });
  await expectPlanted(project, COUNTIES.snohomish, { marksStacks: true });
  await expectPlanted(project, COUNTIES.spokane, { keysUnits: true });
  expect(
    await project.query("select check_name, flagged from agg_quality_scorecard where county_fips is null"),
  ).toEqual([
    { check_name: "codes_outside_domain", flagged: 1 },
    { check_name: "names_among_codes", flagged: 4 },
    { check_name: "null_fips", flagged: rowCount(placeOf(ASOTIN, SCALE), "state") },
  ]);
  expect(await column(project, "select county_fips from int_state_codes where lacks_fips group by 1")).toEqual(["003"]);
  expect(await column(project, "select county_fips from stg_wa_state__file_dates where is_name")).toEqual([
    "027",
    "051",
    "055",
    "071",
  ]);
  for (const county of Object.keys(COUNTIES))
    expect(await project.query(`select from raw.${county}_parcels as raw where raw::text like '%PERSONAL%'`)).toEqual(
      [],
    );

  await succeed(project, BUILD);
  expect(builtModels(project)).toEqual([]);
  // Only the catalog cannot be vouched for.
  const { stdout: plan } = await project.runInProcess("plan", ...MARTS);
  expect(plan).toMatch(/UNCHANGED +table int_parcel_overlaps__king/);
  expect(plan.split("\n").filter((line) => line.startsWith("RUN") && !line.includes("spatial_index"))).toEqual([]);

  const buildings = () => column(project, "select sum(value_building)::float8 from dim_parcel");
  const [before] = await buildings();
  publisher.republish("pierce");
  await succeed(project, EXTRACT);
  await succeed(project, BUILD);
  expect(builtModels(project)).toContain("int_parcel_overlaps__pierce");
  expect(builtModels(project).filter((name) => /__(king|snohomish|spokane)$|^int_state/.test(name))).toEqual([]);
  expect((await buildings())[0]).toBeGreaterThan(before);
});

test("a fifth county is a block and a one-line model", async () => {
  const thurston = {
    ...THURSTON,
    service: "Lots",
    srid: 2927,
    fields: {
      LOT_NO: ["String", (row) => row.id],
      STREET: ["String", (row) => row.address],
      PLACE: ["String", (row) => `${row.city}, WA ${row.zip}`],
      USE: ["Integer", (row) => row.use.county],
      LAND_K: ["Double", (row) => row.landValue / 1000],
      SQFT: ["Double", (row) => row.acres * 43_560],
    },
  };
  const project = await sampleProject(parcelPublisher(SCALE, { ...COUNTIES, thurston }));
  addCounty(
    project,
    "thurston",
    `
        identifier: thurston_parcels
        extract:
          type: arcgis
          url: "{{ env_var('THURSTON_GIS_URL') }}/arcgis/rest/services/Lots/FeatureServer/0"
          key: [lot_no]
        meta:
          fips: "067"
          srid: 2927
          fields:
            parcel_id: lot_no
            situs_address: street
            situs_city: "'Olympia'"
            situs_zip: split_part(place, ' WA ', 2)
            county_land_use: use
            value_land: land_k * 1000
            reported_acres: sqft / 43560
          meanings: { situs_city: the county's seat }
          incomparable: [situs_city]`,
  );
  await expectOnlyLoopback(project.dir, project.env);
  await succeed(project, EXTRACT);
  await succeed(project, BUILD);

  await expectPlanted(project, thurston);
  expect(
    await project.query(
      "select county_name, meaning from agg_field_agreement where field_name = 'situs_city' and incomparable > 0",
    ),
  ).toEqual([{ county_name: "Thurston", meaning: "the county's seat" }]);
});

test("builds on raw tables without rows, as in CI, and then replaces every county at once under the marts", async () => {
  const project = await sampleProject(parcelPublisher(0));
  await succeed(project, [...EXTRACT, "--schema-only"]);
  await succeed(project, BUILD);
  expect(await column(project, "select source_rows from agg_county_summary")).toEqual([0, 0, 0, 0]);

  await succeed(project, EXTRACT);
  await succeed(project, BUILD);
  const rows = rowCount(placeOf(COUNTIES.king, 0), "county");
  expect(await column(project, "select source_rows from agg_county_summary")).toEqual([rows, rows, rows, rows]);
});

test.each([
  ["situs_address: addr_full", "situs_adress: addr_full", "king: 'situs_adress' is unknown in fields"],
  ['fips: "033"', "fips: 033", "king: meta.fips must be three digits in quotes"],
  ["record_key: [site_apartment]", "record_keys: [site_apartment]", "spokane: 'record_keys' is unknown in meta"],
  ["[site_apartment]", "site_apartment", "spokane: meta.record_key must be a list"],
  ['fips: "063"', 'fips: "061"', "snohomish and spokane have the same meta.fips"],
])("refuses a slip in a county's block, at %s", async (right, wrong, message) => {
  const project = createFolder();
  copyRootProject(project.dir);
  project.write("manifest.yml", project.read("manifest.yml").replace(right, wrong));
  const { code, output } = await project.runInProcess("parse");
  expect([code, output]).toEqual([2, expect.stringContaining(message)]);
});

test("copes with forms that the sample publisher does not plant", async () => {
  const project = await sampleProject(parcelPublisher(0));
  const SELECT = ["--select", "+int_parcel_findings__snohomish"];
  await succeed(project, ["extract", ...SELECT]);
  const place = placeOf(COUNTIES.snohomish, 0);
  const id = (fault) => COUNTIES.snohomish.idOf(parcelNumberOf(lotsWith(fault, place)[0]));
  for (const change of [
    "wa_state_parcels set orig_landuse_cd = orig_landuse_cd || ' Its text - in full'",
    `wa_state_parcels set geom = st_multi('SRID=2927;POLYGON((0 0, 0 9, 0 0, 0 0))'::geometry)
       where orig_parcel_id = '${id("state_only")}'`,
    `snohomish_parcels set situszip = '982037-870' where parcel_id = '${id("revalued")}'`,
  ])
    await project.query(`update raw.${change}`);
  await succeed(project, ["run", ...SELECT]);

  const parcels = "from int_parcels__snohomish where";
  expect(await column(project, `select parcel_id ${parcels} land_use is null`)).toEqual([id("unknown_use")]);
  expect(await project.query(`select situs_zip5, situs_zip4 ${parcels} parcel_id = '${id("revalued")}'`)).toEqual([
    { situs_zip5: "98203", situs_zip4: null },
  ]);
  expect(
    await project.query(
      `select finding_kind, geom from int_parcel_findings__snohomish where parcel_uid = '061-${id("state_only")}'`,
    ),
  ).toEqual([{ finding_kind: "theirs_only", geom: null }]);
});

test("the structural tests withhold a county whose model breaks their rule", async () => {
  const project = await sampleProject(parcelPublisher(0));
  const SELECT = ["--select", "+int_parcel_overlaps__pierce", "+int_parcel_reconciliation__pierce"];
  await succeed(project, ["extract", ...SELECT]);
  await succeed(project, ["build", "--indirect-selection", "buildable", ...SELECT]);
  for (const [model, right, wrong, failing] of [
    ["records", "count(*)::integer", "1", "every_staged_row_is_published_or_quarantined"],
    ["records", "count(*) > 1", "count(*) > 2", "unique_int_parcel_records"],
    ["overlaps", "and not (a.is_stacked and b.is_stacked)", "", "overlap_invariants"],
    [
      "reconciliation",
      "\nfrom reconciled",
      "\nfrom reconciled where status <> 'theirs_only'",
      "join_keeps_every_state_row",
    ],
  ]) {
    const path = `models/intermediate/parcels/int_parcel_${model}.sql`;
    const sql = project.read(path);
    project.write(path, sql.replace(right, wrong));
    const { output } = await project.runInProcess("build", "--select", `int_parcel_${model}__pierce`);
    expect(output).toMatch(new RegExp(`withheld.*${failing}`));
    project.write(path, sql);
  }
});

// Real lots have nearly coincident edges, on which PGlite's GEOS may give up.
const realDataTest = serverTest.skipIf(!hasShared);

realDataTest("real Tacoma and Oakland parcels go through the same macros, and every row is accounted for", async () => {
  const project = await sampleProject(parcelPublisher(0));
  const tacoma = (file, fips) => `
        extract: { type: file, path: ${file} }
        meta:
          fips: "${fips}"
          srid: 4326
          fields:
            parcel_id: parcel_id
            situs_address: site_address
            county_land_use_label: landuse_description
            value_land: land_value
            value_building: improvement_value
            reported_acres: parcel_area_sqft / 43560
            source_row_id: null`;
  for (const file of ["pierce-wa-tacoma-02.geojson", "pierce-wa-tacoma-03.geojson", "alameda-ca-oakland.zip"])
    project.write(file, readFileSync(sharedPath(join("data/parcels", file))));
  // The sample counties hold their own codes, so these borrow free ones.
  addCounty(project, "tacoma_02", tacoma("pierce-wa-tacoma-02.geojson", "005"));
  addCounty(project, "tacoma_03", tacoma("pierce-wa-tacoma-03.geojson", "007"));
  addCounty(
    project,
    "oakland",
    `
        extract: { type: file, path: alameda-ca-oakland.zip }
        meta:
          fips: "001"
          srid: 2227
          fields: { parcel_id: apn, reported_acres: shape_area / 43560, source_row_id: fid_parcel }`,
  );
  await succeed(project, EXTRACT);
  await succeed(project, BUILD);

  const rows = await project.query(`
    select county_fips, (sum(source_record_count) + (select count(*) from parcels_rejected where county_fips = parcels.county_fips))::int as rows,
      sum(value_land)::float8 as land, count(*) filter (where is_repaired)::int as repaired
    from dim_parcel as parcels where county_fips < '010' group by county_fips order by county_fips`);
  expect(rows).toEqual([
    { county_fips: "001", rows: 2241, land: null, repaired: 0 },
    { county_fips: "005", rows: 6148, land: 1_922_607_400, repaired: 0 },
    { county_fips: "007", rows: 5928, land: 2_057_195_600, repaired: 0 },
  ]);

  // The model's short cuts lose no pair that intersecting every two neighbours finds.
  const pairs = await column(
    project,
    `select a.record_key_uid || ' ' || b.record_key_uid
     from int_parcel_records__oakland as a join int_parcel_records__oakland as b
       on a.geom && b.geom and a.parcel_uid < b.parcel_uid collate "C"
     where st_area(st_intersection(a.geom, b.geom)) > 1`,
  );
  expect(pairs).not.toEqual([]);
  expect(
    await column(
      project,
      "select record_key_uid || ' ' || other_record_key_uid from fct_parcel_overlap where county_fips = '001'",
    ),
  ).toEqual(pairs);
});

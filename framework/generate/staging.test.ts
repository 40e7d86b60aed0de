import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { cleanUpLater, createProject, PROFILES_YML } from "../testing/index.ts";
import { arcgisPublisher, censusPublisher, serveLoopback, socrataPublisher } from "../testing/publishers/index.ts";

const SQL = "models/staging/stg_city__racks.sql";
const YAML = "models/staging/stg_city__racks.yml";
const HOSTILE = "{{ env_var('HOME') }} {% raw %} {# {{{ '\\";

async function serve(publisher) {
  const server = await serveLoopback(publisher);
  cleanUpLater(() => server.close());
  return server;
}

async function succeed(project, ...args) {
  const { code, output } = await project.runInProcess(...args);
  expect(code, output).toBe(0);
  return output;
}

const generate = (project, ...more) => succeed(project, "generate", "staging", "--source", "city", ...more);

function projectWith(tables, files = {}) {
  const manifest = JSON.stringify({ name: "demo", sources: [{ name: "city", schema: "raw", tables }] });
  return createProject({ "manifest.yml": manifest, ...files }, { postgis: true });
}

function racks() {
  return {
    id: "abcd-1234",
    name: "Bike Racks",
    description: "Where to lock a bike.",
    rowsUpdatedAt: 1000,
    columns: [
      { fieldName: "rack_id", dataTypeName: "number", description: HOSTILE },
      { fieldName: "order", dataTypeName: "text", name: "Work order" },
      { fieldName: "owner", dataTypeName: "text" },
      { fieldName: "the_geom", dataTypeName: "point" },
    ],
    rows: [1, 2].map((id) => ({ rack_id: `${id}`, order: "a", the_geom: { type: "Point", coordinates: [id, 2] } })),
  };
}

async function racksProject(settings = {}) {
  const dataset = racks();
  const { url } = await serve(socrataPublisher([dataset]));
  const extract = { type: "socrata", url, dataset: dataset.id, key: ["rack_id"], ...settings };
  const project = await projectWith([{ name: "racks", extract }]);
  async function republish(change) {
    Object.assign(dataset, change, { rowsUpdatedAt: dataset.rowsUpdatedAt + 1 });
    await succeed(project, "extract");
  }
  const addColumn = (fieldName) => republish({ columns: [...dataset.columns, { fieldName, dataTypeName: "text" }] });
  return { project, dataset, republish, addColumn, extract };
}

describe("a model", () => {
  test("is written before the first extract, reads current rows, and is the same afterwards", async () => {
    const { project, dataset, republish } = await racksProject({ exclude: ["owner"] });
    await generate(project);
    expect(project.read(SQL).replace(/.*\n/, "")).toBe(`select
    rack_id::numeric as rack_id,
    "order" as order_,
    geom,
    _id,
    _created_at::timestamptz as _created_at,
    _updated_at::timestamptz as _updated_at,
    _loaded_at
from
    {{ source('city', 'racks') }}
where
    _valid_to is null
`);
    expect(project.read(YAML)).not.toContain("owner");
    await republish({});
    await republish({ rows: [dataset.rows[0], { ...dataset.rows[1], order: "b" }] });
    expect((await generate(project)).match(/unchanged/g)).toHaveLength(2);

    await succeed(project, "build");
    expect(await project.query("select order_ from stg_city__racks order by rack_id")).toEqual([
      { order_: "a" },
      { order_: "b" },
    ]);
    const model = JSON.parse(project.read("target/manifest.json")).nodes["model.demo.stg_city__racks"];
    expect(model.description).toBe("Where to lock a bike.");
    expect(model.columns.rack_id.description).toBe(HOSTILE);
    expect(model.columns.order_.description).toBe("Work order");
  });

  test("warns of a dirty key, and fails on lost rows or another SRID", async () => {
    const { project, dataset, republish } = await racksProject();
    await republish({ rows: [...dataset.rows, { ...dataset.rows[0], order: "again" }, { order: "no key" }] });
    await generate(project);
    const statuses = () => {
      const { results } = JSON.parse(project.read("target/run_results.json"));
      const tests = results.filter((result) => result.unique_id.startsWith("test."));
      return Object.fromEntries(tests.map((result) => [/demo\.(\w+?)_stg/.exec(result.unique_id)[1], result.status]));
    };
    await succeed(project, "build");
    expect(statuses()).toEqual({ rows_conserved: "pass", srid: "pass", unique: "warn", not_null: "warn" });

    project.write(
      SQL,
      `${project.read(SQL).replace("    geom,", "st_transform(geom, 3857) as geom,")} and rack_id = 2`,
    );
    await succeed(project, "run");
    expect((await project.runInProcess("test")).code).toBe(1);
    expect(statuses()).toMatchObject({ rows_conserved: "fail", srid: "fail" });
  });

  test("loses a column as soon as it is excluded", async () => {
    const { project, republish } = await racksProject();
    await republish({});
    await generate(project);
    project.write("manifest.yml", project.read("manifest.yml").replace('"key"', '"exclude":["OWN*"],"key"'));
    await generate(project);
    expect(project.read(SQL) + project.read(YAML)).not.toContain("owner");
  });
});

describe("files", () => {
  test("follow the publisher where they were moved to, whatever their line ends", async () => {
    const { project, addColumn } = await racksProject();
    await generate(project);
    const moved = (file) => file.replace("staging/", "staging/chicago/");
    for (const file of [SQL, YAML]) {
      project.write(moved(file), `\uFEFF${project.read(file).replaceAll("\n", "\r\n")}`);
      project.remove(file);
    }
    await addColumn("colour");
    await generate(project);
    expect(project.read(moved(SQL))).toContain("    colour,\r\n");
    expect(project.read(moved(YAML))).toContain("name: colour");
    expect(readdirSync(join(project.dir, "models/staging"))).toEqual(["chicago"]);
  });

  test("stand beside a source that is declared in a folder of the staging models", async () => {
    const project = await createProject({
      "models/staging/city/sources.yml": "sources:\n  - { name: city, schema: public, tables: [{ name: racks }] }\n",
    });
    await project.query("create table racks (id integer)");
    await generate(project);
    expect(project.read(SQL.replace("staging/", "staging/city/"))).toContain("source('city', 'racks')");
  });

  test("that were edited are kept, with the difference shown, until --force", async () => {
    const { project, addColumn } = await racksProject();
    await generate(project);
    const edited = project.read(SQL).replace("    owner,", "    upper(owner) as owner,");
    project.write(SQL, edited);
    await addColumn("colour");
    const output = await generate(project);
    expect(output).toContain("-    upper(owner) as owner,");
    expect(output).toContain("+    colour,");
    expect(project.read(SQL)).toBe(edited);
    expect(project.read(YAML)).not.toContain("colour");
    await generate(project, "--force");
    expect(project.read(SQL)).not.toContain("upper");
  });

  test("gain no second description of a model that the user describes elsewhere", async () => {
    const { project } = await racksProject();
    project.write("models/schema.yml", "models:\n  - name: stg_city__racks\n");
    expect(await generate(project)).toContain("models/schema.yml describes its model");
    expect(existsSync(join(project.dir, YAML))).toBe(false);
  });

  test("are still written for the other tables when one publisher fails", async () => {
    const { extract } = await racksProject();
    const project = await projectWith([
      { name: "gone", extract: { ...extract, dataset: "zzzz-0000" } },
      { name: "racks", extract },
    ]);
    const { code, output } = await project.runInProcess("generate", "staging", "--source", "city");
    expect(output).toContain("zzzz-0000");
    expect(code).toBe(1);
    expect(project.read(SQL)).toContain("rack_id");
  });
});

describe("--url", () => {
  const MANIFEST = "# My project\nname: demo   # short\n";

  test("adds a dataset to the manifest once, named by its title", async () => {
    const { url } = await serve(socrataPublisher([{ ...racks(), name: "../Racks" }]));
    const project = await createProject({ "manifest.yml": MANIFEST }, { postgis: true });
    const args = ["--url", `${url}/Transport/Racks/abcd-1234/about_data`, "--key", "Rack_ID"];
    expect(await generate(project, ...args)).toContain("history is kept by rack_id");
    const written = project.read("manifest.yml");
    expect(written.startsWith(MANIFEST)).toBe(true);
    const extract = { type: "socrata", url, dataset: "abcd-1234", key: ["rack_id"] };
    expect(load(written).sources).toEqual([{ name: "city", schema: "raw", tables: [{ name: "racks", extract }] }]);
    expect((await generate(project, ...args)).match(/unchanged/g)).toHaveLength(2);
    expect(project.read("manifest.yml")).toBe(written);
    await succeed(project, "extract");
    await succeed(project, "build");
  });

  test("says that a table with no key is replaced, and gives a dbt project a file of sources", async () => {
    const files = {
      "dbt_project.yml": "name: demo\nprofile: demo\n",
      "profiles.yml": PROFILES_YML,
      "data/Racks.csv": "a\n1\n",
    };
    const project = await createProject(files);
    expect(await generate(project, "--url", "data/Racks.csv")).toContain("each load replaces the table");
    expect(project.read("models/staging/sources.yml")).toContain("path: data/Racks.csv");
    expect(project.read(SQL)).not.toContain("_valid_to");
  });

  test.each([
    [["/d/zzzz-0000"], "zzzz-0000"],
    [["/d/abcd-1234", "--key", "rackid"], "Did you mean 'rack_id'?"],
    [["/d/abcd-1234", "--table", "../x"], "cannot name"],
  ])("writes nothing for %j", async ([path, ...more], message) => {
    const { url } = await serve(socrataPublisher([racks()]));
    const project = await createProject({ "manifest.yml": MANIFEST });
    const { code, output } = await project.runInProcess(
      "generate",
      "staging",
      "--source",
      "city",
      "--url",
      url + path,
      ...more,
    );
    expect(output).toContain(message);
    expect(code).not.toBe(0);
    expect(project.read("manifest.yml")).toBe(MANIFEST);
  });
});

describe("sources", () => {
  test("a CSV file gets the casts that its data allows", async () => {
    const csv = "RackID,Ward,Installed,Checked,Cost\n1,07,12/31/2023,01/02/2024,$5.00\n2,12,,03/04/2024,\n";
    const project = await projectWith([{ name: "racks", extract: { type: "file", path: "racks.csv" } }], {
      "racks.csv": csv,
    });
    expect(await generate(project)).toContain("Run tsdbt extract");
    await succeed(project, "extract");
    expect(await generate(project)).toContain("checked stays text");
    await succeed(project, "build");
    expect(
      await project.query("select to_jsonb(r) - '_loaded_at' as row from stg_city__racks as r order by rack_id"),
    ).toEqual([
      { row: { rack_id: 1, ward: "07", installed: "2023-12-31", checked: "01/02/2024", cost: 5 } },
      { row: { rack_id: 2, ward: "12", installed: null, checked: "03/04/2024", cost: null } },
    ]);
  });

  test("an ArcGIS layer's coded values get their labels", async () => {
    const domain = { codedValues: [{ code: 1, name: HOSTILE }] };
    const fields = [
      { name: "OBJECTID", type: "esriFieldTypeOID" },
      { name: "LandUse", type: "esriFieldTypeInteger", domain },
    ];
    const featureAt = (index) => ({ attributes: { OBJECTID: index, LandUse: index + 1 } });
    const { url } = await serve(arcgisPublisher({ "/Lots/FeatureServer/0": { fields, count: 2, featureAt } }));
    const project = await createProject();
    await generate(project, "--url", `${url}/Lots/FeatureServer/0`);
    await succeed(project, "extract");
    await succeed(project, "build");
    expect(await project.query("select land_use, land_use_label from stg_city__lots order by 1")).toEqual([
      { land_use: 1, land_use_label: HOSTILE },
      { land_use: 2, land_use_label: null },
    ]);
  });

  test("Census variables get names, and their sentinels become null", async () => {
    const shared = { concept: "MEDIAN AGE", group: "B01002", predicateType: "float" };
    const dataset = {
      variables: {
        B01002_001E: { ...shared, label: "Estimate!!Total:" },
        B01002_001M: { ...shared, label: "Margin of Error!!Total:" },
      },
      places: [
        { state: "06", county: "001" },
        { state: "06", county: "003" },
      ],
      valueOf: (code, { county }) => (county === "001" ? "36.5" : code.endsWith("E") ? "-666666666.0" : "-222222222"),
    };
    const { url } = await serve(censusPublisher({ "/data/2022/acs/acs5": dataset }));
    const extract = { type: "census", url, vintage: 2022, groups: ["B01002"], geography: "county" };
    const project = await projectWith([{ name: "age", extract }]);
    await succeed(project, "extract");
    await generate(project);
    expect(await succeed(project, "build", "--warn-error")).toContain("unique_stg_city__age_key");
    expect(
      await project.query(
        "select geoid, median_age_total::float8 as age, median_age_total_moe::float8 as moe from stg_city__age order by 1",
      ),
    ).toEqual([
      { geoid: "06001", age: 36.5, moe: 36.5 },
      { geoid: "06003", age: null, moe: null },
    ]);
  });

  test("a table that something else loads is read from the catalog", async () => {
    const project = await projectWith([{ name: "Racks", quoting: { identifier: true } }]);
    await project.query("create schema raw");
    await project.query(
      `create table raw."Racks" as select 1 as "Rack No", 2 as rack_no, null::geometry(Point, 3435) as "Shape"`,
    );
    await generate(project);
    await succeed(project, "build");
    expect(await project.query("select * from stg_city__racks")).toEqual([{ rack_no_2: 1, rack_no: 2, shape: null }]);
    expect(project.read(YAML)).toContain("srid: 3435");
  });

  test("a misspelt source gets a suggestion", async () => {
    const { code, output } = await (
      await projectWith([{ name: "a" }])
    ).runInProcess("generate", "staging", "--source", "cty");
    expect(output).toContain("Did you mean 'city'?");
    expect(code).toBe(2);
  });
});

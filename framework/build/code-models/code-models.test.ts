import { expect, test } from "vitest";
import { column, idTests, leftovers, statuses, table } from "../../testing/build-fixture.ts";
import { createProject } from "../../testing/index.ts";

const DOUBLED = `import { defineModel } from "tsdbt";
import { scale } from "./scale.ts";
export default defineModel({
  refs: ["inline"],
  sources: ["raw.notes"],
  vars: { shift: 0 },
  deterministic: true,
  config: { tags: ["code"] },
  columns: { id: "bigint", day: "date", "{{ odd }}": "text", geom: { type: "geometry", srid: 4326 } },
  async *run({ read, query, ref, vars }) {
    const [{ note }] = await query(\`select n.note from \${ref("raw.notes")} as n where $1\`, [true]);
    for await (const rows of read("inline")) {
      yield rows.map(({ id, day }) => ({ id: scale(id) + vars.shift, day, "{{ odd }}": note, geom: { type: "Point", coordinates: [1, 2] } }));
    }
  },
});`;

test("a TypeScript model is selected, tested, published and skipped like any other", async () => {
  const project = await createProject({
    "manifest.yml": "name: demo\nsources: [{name: raw, schema: public, tables: [{name: notes}]}]",
    "models/base.sql": table("select id::bigint, date '2020-01-31' as day from generate_series(1, 10001) as id"),
    "models/inline.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('base') }}",
    "models/doubled.ts": DOUBLED,
    "models/scale.ts": "export const scale = (n: number): number => n * 2;",
    "models/after.sql": "select max(id)::int from {{ ref('doubled') }}",
    "models/tests.yml": idTests("doubled"),
  });
  await project.query("create table notes as select E'tab\\there' as note");
  const build = async (...args: string[]) => (await statuses(project, "build", ...args)).doubled;
  expect(await statuses(project, "build", "-s", "+tag:code+")).toEqual({
    base: "success",
    doubled: "success",
    unique_doubled_id: "pass",
    after: "success",
  });
  expect(
    await project.query(
      'select count(*)::int, min(day)::text as day, min("{{ odd }}") as note, min(st_asewkt(geom)) as shape from doubled',
    ),
  ).toEqual([{ count: 10001, day: "2020-01-31", note: "tab\there", shape: "SRID=4326;POINT(1 2)" }]);
  expect(await build()).toBe("unchanged");
  expect(await build("--vars", "shift: 1")).toBe("success");
  await project.query("update notes set note = 'new'");
  expect(await build("--vars", "shift: 1")).toBe("success");

  project.write("models/scale.ts", "export const scale = (n: number): number => Math.min(n, 10000);");
  expect(await build()).toBe("withheld");
  expect(await column(project, "table after")).toEqual([20003]);
  expect(await project.query(project.read("target/withheld/unique_doubled_id.sql"))).toEqual([
    { unique_field: "10000", n_records: "2" },
  ]);

  project.write("models/scale.ts", "\nexport function scale(): never { throw new Error('no luck'); }");
  expect((await project.runInProcess("run")).output).toMatch(/The model failed: no luck[^]*models\/scale\.ts:2/);
  expect((await project.runInProcess("show", "-s", "doubled")).output).toContain("TypeScript model");
});

test("a resumable model goes on from its last checkpoint, and always runs", async () => {
  const project = await createProject({
    "models/slow.ts": `import { defineModel } from "tsdbt";
export default defineModel({
  resumable: true,
  config: { materialized: "incremental" },
  columns: { id: "integer", attempt: "integer" },
  async run({ execute, checkpoint, output, existing }) {
    const done = \`select id from \${output} union all select id from \${existing ?? output}\`;
    while (await execute(\`insert into \${output} select id, 6 / divisor from (select * from work where id not in (\${done}) order by id limit 1) as next\`)) await checkpoint();
  },
});`,
  });
  await project.query("create table work as select * from (values (1, 6), (2, 0)) as t (id, divisor)");
  expect(await statuses(project, "run")).toEqual({ slow: "error" });
  expect(await column(project, "select to_regclass('slow')::text")).toEqual([null]);
  await project.query("update work set divisor = 3");
  expect(await statuses(project, "run")).toEqual({ slow: "success" });
  await project.query("insert into work values (3, 2)");
  for (let run = 0; run < 3; run++) expect(await statuses(project, "run")).toEqual({ slow: "success" });
  expect(await column(project, "select attempt from slow order by id")).toEqual([1, 2, 3]);
  expect(await leftovers(project)).toEqual([]);
});

test("rows that are given in another way than in yielded arrays are an error, not an empty table", async () => {
  const runs = {
    returned: "async run() { return [{ id: 1 }]; }",
    unawaited: "*run() { yield [{ id: 1 }]; }",
    single: "async *run() { yield { id: 1 }; }",
  };
  const files = Object.entries(runs).map(([name, run]) => [
    `models/${name}.ts`,
    `import { defineModel } from "tsdbt";\nexport default defineModel({ columns: { id: "integer" }, ${run} });`,
  ]);
  const project = await createProject(Object.fromEntries(files));
  expect(await statuses(project, "run")).toEqual({ returned: "error", unawaited: "error", single: "error" });
  expect((await project.runInProcess("run", "-s", "returned")).output).toMatch(/async \*run[^]*models\/returned\.ts/);
});

test("mistakes in TypeScript models come in one pass, with their files", async () => {
  const model = (body: string) =>
    `import { defineModel } from "tsdbt";\nexport default defineModel({ columns: { id: "integer" }, async run() {}, ${body} });`;
  const project = await createProject({
    "models/base.sql": "select 1",
    "models/a.ts": model('refs: ["bsae"]'),
    "models/b.ts": model('config: { materialized: "view" }'),
    "models/c.ts": model("} oops {"),
  });
  const { code, output } = await project.runInProcess("parse");
  expect(code).toBe(2);
  for (const part of ["Did you mean 'base'", "models/a.ts", "config.materialized", "models/b.ts", "models/c.ts:2"])
    expect(output).toContain(part);
});

test("a misspelt key fails the model instead of leaving its column null", async () => {
  const project = await createProject({
    "models/a.ts": `import { defineModel } from "tsdbt";
export default defineModel({ columns: { amount: "integer" }, async *run() { yield [{ amuont: 1 }]; } });`,
  });
  expect((await project.runInProcess("run")).output).toContain("a row has 'amuont' and lacks the column 'amount'");
});

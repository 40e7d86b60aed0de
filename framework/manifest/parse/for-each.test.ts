import { expect, test } from "vitest";
import { createFolder, createProject } from "../../testing/index.ts";

const MANIFEST = `name: demo
sources:
  - { name: shops, schema: public, tables: [{ name: north }, { name: south }, { name: closed, config: { enabled: false } }] }
`;

test("builds, tests and skips one model for each table of a source", async () => {
  const project = await createProject({
    "manifest.yml": MANIFEST,
    "models/sales.sql": "select '{{ item }}' as shop, sum(n)::int as n from {{ source('shops', item) }}",
    "models/sales.yml": `models:
  - name: sales
    for_each: { source: shops }
    config: { materialized: table }
    columns:
      - name: shop
        data_tests: [{ accepted_values: { name: own_shop, arguments: { values: ["{{ item }}"] } } }]
      - { name: n, data_tests: [not_null] }
`,
  });
  await project.query("create table north as select 1 as n");
  await project.query("create table south as select 2 as n");
  expect((await project.runInProcess("build")).output).toMatch(/PASS .*own_shop__south/);
  expect(await project.query("table sales__north union all table sales__south")).toEqual([
    { shop: "north", n: 1 },
    { shop: "south", n: 2 },
  ]);
  expect(project.read("target/compiled/demo/models/sales.sql/sales__north.sql")).toContain("'north'");

  await project.query("delete from south");
  const { output } = await project.runInProcess("build", "--select", "sales");
  expect(output).toMatch(/UNCHANGED .*sales__north/);
  expect(output).toMatch(/sales__south: withheld/);
});

test.each([
  ["[a, b]", 0, "sales__a\nsales__b"],
  ["[]", 2, "for_each lists nothing"],
  ["[a, a]", 2, "also"],
  ["[a-b]", 2, "'a-b' cannot be part of a model's name"],
  ["{ source: shop }", 2, "shops"],
  ["shops", 2, "a list of names"],
])("for_each: %s", async (value, code, text) => {
  const folder = createFolder({
    "manifest.yml": MANIFEST,
    "models/sales.sql": "select '{{ item }}' as shop",
    "models/sales.yml": `models: [{ name: sales, for_each: ${value} }]`,
  });
  const result = await folder.runInProcess("ls", "--select", "sales", "--output", "name");
  expect([result.code, result.output]).toEqual([code, expect.stringContaining(text)]);
});

import { describe, expect, test } from "vitest";
import { createFolder } from "../testing/index.ts";
import { createLoading, mistakesOf } from "../testing/load-fixture.ts";
import { loadSources } from "./load-sources.ts";

const DBT = { "dbt_project.yml": "name: demo\n" };
const nodesOf = async (files, flags?, env?) =>
  Object.fromEntries((await createLoading(files, flags, env).load()).nodes);
const mistakesIn = (files, flags?, env?) => mistakesOf(createLoading(files, flags, env).load);

describe("mistakes", () => {
  test("come in one pass, each at its line and column", async () => {
    const mistakes = await mistakesIn({
      "manifest.yml": "name: demo\nmodel-path: [models]\nmodels:\n  demo:\n    +materialised: table\n",
      "models/orders.sql": "\n\nselect * from {{ ref('custmers') }}",
      "models/customers.sql": "select {{ var('limit') }} from {{ source('raw', 'peple') }}",
      "models/a.sql": "select * from {{ ref('b') }}",
      "models/b.sql": "select * from {{ ref('a') }}",
      "models/broken.yml": "models:\n\t- name: a\n",
      "models/shape.yml":
        "sources:\n  - name: raw\n    tables: [{name: people}]\nmodels:\n  - name: a\n    columns:\n      - name: no\n",
      "models/script.py": "def model(dbt, session): pass",
    });
    expect(mistakes).toEqual([
      "manifest.yml:2:1 Unknown key 'model-path'. Did you mean 'model-paths'?",
      expect.stringMatching(/^manifest.yml:5:5 Unknown config 'materialised'. Did you mean 'materialized'/),
      expect.stringMatching(/^models\/a.sql:1:\d+ These depend on each other in a cycle: a -> b -> a/),
      expect.stringMatching(/^models\/broken.yml:2:\d This is not valid YAML.*Indent with spaces/),
      expect.stringMatching(/^models\/customers.sql:1:11 The var 'limit' is not set/),
      expect.stringMatching(/^models\/customers.sql:1:\d+ source\('raw', 'peple'\).*Did you mean 'raw.people'/),
      expect.stringMatching(/^models\/orders.sql:3:\d+ ref\('custmers'\).*Did you mean 'customers'/),
      expect.stringMatching(/^models\/script.py 'script' is a Python model/),
      expect.stringMatching(/^models\/shape.yml:7:15 'name' must be text. Put it in quotes/),
    ]);
  });

  test("that dbt lets pass are warnings in a dbt project and errors in a manifest.yml project", async () => {
    const files = {
      "models/a.sql": "select 1 as id",
      "models/a.yml": `models:
  - name: a
    columns:
      - name: id
        tests: [uniqe, {relationships: {to: "ref('gone')", field: id}}]`,
    };
    const expected = [
      expect.stringContaining("no test 'uniqe'. Did you mean 'unique'"),
      expect.stringContaining("ref('gone')"),
    ];
    expect(await mistakesIn(files)).toEqual(expected);
    const dbt = createLoading({ ...files, "dbt_project.yml": "name: demo\ncolour: red\n" });
    expect((await dbt.load()).disabled.map(({ name }) => name)).toEqual(["relationships_a_id__id__ref_gone_"]);
    expect(dbt.warnings).toEqual([expect.stringContaining("dbt_project.yml:2:1 Unknown key 'colour'"), ...expected]);
  });

  test.each([
    [
      "two models with one name",
      { "models/x/a.sql": "select 1", "models/y/a.sql": "select 2" },
      "also defined in models/x/a.sql",
    ],
    [
      "a seed with a model's name",
      { "models/a.sql": "select 1", "seeds/a.csv": "id\n1" },
      "also defined in models/a.sql",
    ],
    [
      "two nodes on one relation",
      { "models/a.sql": "select 1", "models/b.sql": "{{ config(alias='a') }}" },
      'both write "public"."a"',
    ],
    ["a name over 63 bytes", { [`models/${"é".repeat(32)}.sql`]: "select 1" }, "has 64 bytes"],
    ["another database", { "models/a.sql": "{{ config(database='other') }}" }, "cannot write across databases"],
    [
      "a disabled parent",
      { "models/a.sql": "{{ config(enabled=false) }}", "models/b.sql": "{{ ref('a') }}" },
      "ref('a') is disabled",
    ],
    ["a model that refs itself", { "models/a.sql": "{{ ref('a') }}" }, "a -> a. To read a model's own table"],
    ["an unknown materialization", { "models/a.sql": "{{ config(materialized='tabel') }}" }, "Did you mean 'table'"],
    ["a config of the wrong type", { "models/a.sql": "{{ config(enabled='no') }}" }, "'enabled' must be true or false"],
    [
      "a snapshot without a key",
      { "snapshots/s.sql": "{% snapshot s %}{{ config(strategy='check', check_cols='all') }}{% endsnapshot %}" },
      "'unique_key'",
    ],
    [
      "a missing doc block",
      { "models/a.sql": "", "models/a.yml": `models: [{name: a, description: "{{ doc('x') }}"}]` },
      "no doc block 'x'",
    ],
    ["an unknown group", { "models/a.sql": "{{ config(group='g') }}" }, "the group 'g', which does not exist"],
    [
      "a file that is not UTF-8",
      { "models/a.sql": Uint8Array.of(0x27, 0xe9, 0x27) },
      "models/a.sql This file is not UTF-8",
    ],
    ["a key given twice", { "manifest.yml": "name: a\nvars: {}\nvars: {}\n" }, "manifest.yml:3:1"],
    ["an alias inside its own anchor", { "models/a.yml": "anchors: &x [*x]" }, "aliases hold themselves"],
    [
      "aliases that expand without bound",
      {
        "models/a.yml": `anchors: [&a0 [x], ${Array.from({ length: 21 }, (_, i) => `&a${i + 1} [*a${i}, *a${i}]`).join(", ")}]`,
      },
      "over a million values",
    ],
    ["a function", { "functions/f.yml": "functions: [{name: f}]" }, "user-defined function"],
    ["packages that are not installed", { "packages.yml": "packages: [{local: x}]" }, "tsdbt deps"],
    [
      "a private model used outside its group",
      {
        "models/a.sql": "{{ config(group='g', access='private') }}",
        "models/b.sql": "{{ ref('a') }}",
        "models/g.yml": "groups: [{name: g, owner: {name: Data}}]",
      },
      "private to the group 'g'",
    ],
  ])("include %s", async (_, files, message) => {
    expect(await mistakesIn(files)).toEqual([expect.stringContaining(message)]);
  });
});

describe("config", () => {
  test("follows dbt's precedence and merging", async () => {
    const nodes = await nodesOf(
      {
        "dbt_project.yml": `name: demo
models:
  +tags: all
  demo:
    +grants: {select: [reader], insert: [writer]}
    +meta: {a: 1, b: 1}
    +post-hook: one
    marts: {materialized: table, +schema: "{{ var('layer') }}"}`,
        "models/marts/a.sql":
          "{{ config(tags=['sql'], post_hook=after_commit('three'), meta={'c': 3}, grants={'+select': 'bi'}) }}",
        "models/a.yml":
          "models: [{name: a, config: {materialized: incremental, post_hook: 'two {{ this }}', meta: {b: 2}}}]",
      },
      { vars: "layer: gold" },
    );
    expect(nodes["model.demo.a"]).toMatchObject({
      tags: ["all", "sql"],
      relation: { schema: "public_gold" },
      config: {
        materialized: "incremental",
        meta: { a: 1, b: 2, c: 3 },
        grants: { select: ["reader", "bi"], insert: ["writer"] },
        "post-hook": [
          { sql: "one" },
          { sql: "two {{ this }}", transaction: true },
          { sql: "three", transaction: false },
        ],
      },
    });
  });

  test("and vars of the root project win over a package's own", async () => {
    const nodes = await nodesOf(
      {
        "dbt_project.yml": "name: demo\nvars: {kit: {b: root}}\nmodels: {kit: {+materialized: table}}",
        "dbt_packages/kit/dbt_project.yml": "name: kit\nvars: {a: own, b: own, c: own}",
        "dbt_packages/kit/models/m.sql": "{{ config(materialized='view', tags=[var('a'), var('b'), var('c')]) }}",
      },
      { vars: "{c: cli}" },
    );
    expect(nodes["model.kit.m"].config).toMatchObject({ materialized: "table", tags: ["own", "root", "cli"] });
  });

  test("warns of a path that applies to nothing", async () => {
    const loading = createLoading({
      "manifest.yml": "name: demo\nmodels: {demo: {stagin: {+tags: x}}}",
      "models/staging/a.sql": "",
    });
    await loading.load();
    expect(loading.warnings).toEqual([
      expect.stringMatching(/models.demo.stagin applies to nothing. Did you mean 'staging'/),
    ]);
  });

  test("takes a schema as written in a manifest.yml project, after the target's prefix", async () => {
    const nodes = await nodesOf({
      "manifest.yml": "name: demo\ntargets: {ci: {schema_prefix: pr7_}}",
      "models/a.sql": "{{ config(schema='marts') }}",
      "models/b.sql": "select 1",
    });
    expect([nodes["model.demo.a"].relation.schema, nodes["model.demo.b"].relation.schema]).toEqual([
      "pr7_marts",
      "pr7_public",
    ]);
  });

  test("uses the project's generate_schema_name, and folds names that are not quoted", async () => {
    const nodes = await nodesOf({
      "dbt_project.yml": "name: demo\nquoting: {identifier: false}",
      "macros/m.sql": "{% macro generate_schema_name(custom, node) %} {{ custom }}_{{ node.name }} {% endmacro %}",
      "models/Big.sql": "{{ config(schema='x') }}",
    });
    expect(nodes["model.demo.Big"].relation).toMatchObject({ schema: "x_Big", identifier: "big" });
  });

  test("makes a hook's refs parents", async () => {
    const nodes = await nodesOf({
      "models/a.sql": "",
      "models/b.sql": `{{ config(pre_hook="analyze {{ ref('a') }}") }}`,
    });
    expect(nodes["model.demo.b"].dependsOn).toEqual(["model.demo.a"]);
  });
});

describe("YAML", () => {
  test("is read as dbt reads it", async () => {
    const nodes = await nodesOf({
      "manifest.yml": "name: demo\nvars:\n  v: [yes, y, 1.0, 1e3, 010, 9007199254740993, 2024-01-02, {2: a, 1: b}]",
      "models/a.sql": "{{ config(meta={'printed': var('v') | string}) }}",
      "models/a.yml": "anchors: [&base {tags: [x]}]\nmodels: [{name: a, config: {<<: *base}}]",
    });
    expect(nodes["model.demo.a"].config).toMatchObject({
      tags: ["x"],
      meta: { printed: "[True, 'y', 1.0, '1e3', 8, 9007199254740993, datetime.date(2024, 1, 2), {2: 'a', 1: 'b'}]" },
    });
  });

  test("with a byte order mark and CRLF gives the same project", async () => {
    const files = {
      "manifest.yml": "name: demo\n",
      "models/a.sql": "select 1\n",
      "models/a.yml": "models:\n  - name: a\n    description: |\n      one\n      two\n",
    };
    const saved = Object.fromEntries(
      Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
    );
    expect(await nodesOf(saved)).toEqual(await nodesOf(files));
  });
});

describe("nodes", () => {
  test("leave out hidden files and what .dbtignore names", async () => {
    const nodes = await nodesOf({
      ".dbtignore": "old/\n*.py\n",
      "models/a.sql": "",
      "models/old/b.sql": "",
      "models/c.py": "",
      "models/.#a.sql": "",
    });
    expect(Object.keys(nodes)).toEqual(["model.demo.a"]);
  });

  // The ids are those that dbt-core 1.11 gives.
  test("of generic tests have dbt's ids, in either spelling", async () => {
    const nodes = await nodesOf({
      "dbt_project.yml": "name: k",
      "models/a.sql": "",
      "seeds/sd.csv": "id\n1\n",
      "tests/generic/mine.sql":
        "{% test mine(model, column_name, n) %}{{ config(severity='warn', limit=1) }}{% endtest %}",
      "models/s.yml": `sources: [{name: s, tables: [{name: t, columns: [{name: id, tests: [unique]}]}]}]
models:
  - name: a
    columns:
      - name: id
        quote: true
        data_tests:
          - not_null
          - mine: {n: 1.0, limit: 5}
          - {test_name: relationships, arguments: {to: "ref('sd')", field: id}, config: {where: 1=1}}`,
    });
    expect(nodes["test.k.not_null_a__id_.80d388f8d5"].attachedTo).toBe("model.k.a");
    expect(nodes["test.k.mine_a__id___1_0.d325b35ef8"].config).toMatchObject({ severity: "warn", limit: 5 });
    expect(nodes["test.k.relationships_a__id___id__ref_sd_.2272cde32d"].dependsOn).toEqual(["seed.k.sd", "model.k.a"]);
    expect(nodes["test.k.source_unique_s_t_id.3a4c221bad"].dependsOn).toEqual(["source.k.s.t"]);
  });

  test("of a disabled model's tests are disabled without a word", async () => {
    const loading = createLoading({
      "models/a.sql": "{{ config(enabled=false) }}",
      "models/a.yml": "models: [{name: a, columns: [{name: id, tests: [unique]}]}]",
      "tests/t.sql": "select * from {{ ref('a') }}",
    });
    expect([(await loading.load()).nodes.size, loading.warnings]).toEqual([0, []]);
  });

  test("of a versioned model have their own files, columns and relations", async () => {
    const nodes = await nodesOf({
      "models/a_v1.sql": "",
      "models/a.sql": "",
      "models/b.sql": "{{ ref('a') }} {{ ref('a', v=1) }}",
      "models/a.yml": `models:
  - name: a
    columns: [{name: id}, {name: old}]
    versions: [{v: 1}, {v: 2, columns: [{include: all, exclude: [old]}, {name: new}]}]`,
    });
    expect(nodes["model.demo.b"].dependsOn).toEqual(["model.demo.a.v2", "model.demo.a.v1"]);
    expect(nodes["model.demo.a.v2"]).toMatchObject({
      relation: { identifier: "a_v2" },
      columns: [{ name: "id" }, { name: "new" }],
    });
  });

  test("of unit tests hold their fixtures' rows", async () => {
    const nodes = await nodesOf({
      "seeds/s.csv": "id\n7\n",
      "models/a.sql": "{{ ref('s') }}",
      "tests/fixtures/wanted.csv": 'id,note\n1,"x, y"\n2,\n',
      "models/a.yml": `unit_tests:
  - {name: u, model: a, given: [{input: "ref('s')"}, {input: this, format: sql, rows: select 1}], expect: {format: csv, fixture: wanted}}`,
    });
    expect(nodes["unit_test.demo.a.u"]).toMatchObject({
      given: [
        { inputId: "seed.demo.s", fixture: { rows: [{ id: "7" }] } },
        { inputId: "model.demo.a", fixture: { sql: "select 1" } },
      ],
      expect: {
        rows: [
          { id: "1", note: "x, y" },
          { id: "2", note: null },
        ],
      },
    });
  });

  test("of the semantic layer and exposures load with their parents", async () => {
    const nodes = await nodesOf({
      ...DBT,
      "models/a.sql": "",
      "models/a.yml": `semantic_models: [{name: s, model: "ref('a')", measures: [{name: n, agg: sum}]}]
metrics: [{name: m, type_params: {measure: n}, filter: "{{ Dimension('x__y') }} > 1"}]
exposures: [{name: e, type: dashboard, owner: {name: Data}, depends_on: ["metric('m')", "ref('a')"]}]`,
    });
    expect(["semantic_model.demo.s", "metric.demo.m", "exposure.demo.e"].map((id) => nodes[id].dependsOn)).toEqual([
      ["model.demo.a"],
      ["semantic_model.demo.s"],
      ["model.demo.a", "metric.demo.m"],
    ]);
  });
});

describe("sources", () => {
  const files = {
    "manifest.yml": `name: demo
vars: {srid: 3435}
sources:
  - name: city
    schema: raw
    freshness: {warn_after: {count: 1, period: day}}
    tables:
      - name: racks
        meta: {label: bike}
        freshness: {error_after: {count: 2, period: day}}
        extract: {type: file, srid: "{{ var('srid') }}", bounds: [-87.0], app_token: "{{ env_var('CITY') }}"}`,
    "models/a.sql": "{{ config(tags=var('sources').city.racks.meta.label) }}",
  };

  test("are declared once for extractor and SQL, and their tokens become secrets", async () => {
    const loading = createLoading(files, {}, { CITY: "hunter2-token" });
    const {
      nodes,
      sources: [racks],
    } = await loading.load();
    expect(nodes.get("model.demo.a").tags).toEqual(["bike"]);
    expect(racks.extract.settings).toMatchObject({ bounds: [-87], app_token: "hunter2-token" });
    expect(racks.freshness).toMatchObject({ warnAfter: { count: 1 }, errorAfter: { count: 2 } });
    expect(loading.invocation.secrets.redact("hunter2-token")).toBe("*****");
  });

  test("need their tokens only when they are extracted", async () => {
    const {
      sources: [racks],
    } = await createLoading(files).load();
    expect(await mistakesOf(() => racks.extract.settings)).toEqual([expect.stringMatching(/^manifest.yml:11:.*CITY/)]);
  });

  test("load although a model is broken", async () => {
    const { sources } = await loadSources(createLoading({ ...files, "models/b.sql": "{{ ref(" }).invocation);
    expect(sources.map(({ uniqueId }) => uniqueId)).toEqual(["source.demo.city.racks"]);
  });
});

test("a missing var comes with the other mistakes, and alone stops only a manifest.yml project from loading", async () => {
  const model = { "models/a.sql": "select\n  {{ var('sird') }}" };
  const own = createFolder({ ...model, "manifest.yml": "name: demo\nvars: {srid: 1}" });
  expect((await own.runInProcess("parse")).output).toMatch(
    /The var 'sird' is not set[^]*models\/a\.sql:2[^]*Did you mean 'srid'/,
  );
  const dbt = createFolder({ ...model, "dbt_project.yml": "name: demo" });
  expect((await dbt.runInProcess("parse")).code).toBe(0);
  dbt.write("models/b.sql", "select * from {{ ref('nope') }}");
  expect((await dbt.runInProcess("parse")).output).toMatch(/The var 'sird' is not set[^]*'nope'/);
});

import { describe, expect, test } from "vitest";
import { createFolder, type TestFolder } from "../../testing/index.ts";

const PROJECT = `name: demo
vars: { srid: 3435, label: "{{ target.name }}-x", loop: "{{ var('loop') }}", nothing: null }
sources:
  - { name: city, schema: raw, tables: [{ name: racks }] }
`;

const PACKAGE = {
  "packages.yml": "packages: [{ local: kit }]",
  "dbt_packages/kit/dbt_project.yml": "name: kit\nvars: { size: small }",
  "dbt_packages/kit/macros/kit.sql": `
    {% macro greet() %}{{ return(adapter.dispatch('greet', 'kit')()) }}{% endmacro %}
    {% macro default__greet() %}kit default{% endmacro %}
    {% macro postgres__greet() %}kit postgres{% endmacro %}
    {% macro whose() %}kit{% endmacro %}`,
  "dbt_packages/kit/models/from_kit.sql": "{{ whose() }} {{ var('size') }}",
};

const folder = (files = {}, env = {}) =>
  createFolder({ "manifest.yml": PROJECT, "models/orders.sql": "select 1", ...files }, env);

async function render(project: TestFolder, template: string, ...flags: string[]) {
  const { code, stdout, output } = await project.runInProcess("compile", "--inline", template, ...flags);
  expect(code, output).toBe(0);
  return stdout.trim();
}

async function compiled(project: TestFolder, path: string) {
  const { code, output } = await project.runInProcess("compile");
  expect(code, output).toBe(0);
  return project.read(`target/compiled/${path}`).trim();
}

describe("names", () => {
  test.each([
    ["{{ ref('orders') }}", '"tsdbt"."public"."orders"'],
    ["{{ ref('demo', 'orders').identifier }}", "orders"],
    ["{{ source('city', 'racks') }}", '"tsdbt"."raw"."racks"'],
    ["{{ var('srid') + 1 }} {{ var('absent', 'd') }} {{ var('nothing', 'd') }}", "3436 d None"],
    ["{{ var('label') == target.name ~ '-x' }} {{ var.has_var('srid') }}", "True True"],
    ["{{ env_var('CITY') }} {{ env_var('ABSENT', 'd') }}", "chicago d"],
    ["{{ target.type }} {{ target.schema }} {{ target.password is defined }}", "postgres public False"],
    ["{{ flags.WHICH }} {{ flags.FULL_REFRESH }} {{ execute }} {{ project_name }}", "compile False True demo"],
    ["{{ graph.nodes.values() | map(attribute='name') | list if execute }}", "['orders']"],
    ["{{ context['project_name'] }} {{ context.get('absent', 1) }} {{ 'ref' in context }}", "demo 1 True"],
    ["{{ this.type }} {{ this is mapping }} {{ this.get('metadata').type }}", "None True PostgresRelation"],
    ["{{ this.include(database=false).quote(schema=false) }}", 'public."inline_query"'],
    ["{{ this.incorporate(path={'identifier': 'a\"b'}).include(database=false) }}", '"public"."a""b"'],
    ["{{ this.information_schema('tables') }}", '"tsdbt".INFORMATION_SCHEMA.tables'],
    ["{{ api.Relation.create(schema='a', identifier='b', type='view').is_view }}", "True"],
    [
      "{{ api.Column('a', 'varchar', 20).data_type }} {{ api.Column('a', 'text').char_size }}",
      "character varying(20) None",
    ],
    ["{{ api.Column.from_description('a', 'numeric(5, 1)').numeric_scale }}", "1"],
    ["{{ this.constructor }}{{ adapter.context }}{{ config.context }}{{ context.settings }}{{ dbt.__proto__ }}.", "."],
    ["{{ modules.re.match('(?i)(?s)a.b', 'A\\nB') is not none }}", "True"],
  ])("%s", async (template, expected) => {
    expect(await render(folder({}, { CITY: "chicago" }), template)).toBe(expected);
  });

  test("config and model hold the node's final settings", async () => {
    const project = folder({
      "models/a.sql": `{{ config(materialized='table', mine=[1], meta={'owner': 'x'}) }}
        {{ config.get('mine') }} {{ config.get('absent', 'd') }} {{ config.meta_get('owner') }} {{ model.config.materialized }} {{ model.config.tags }}`,
    });
    expect(await compiled(project, "demo/models/a.sql")).toBe("[1] d x table []");
  });

  test("--empty reads no rows from refs, while render() gives the bare name", async () => {
    expect(await render(folder(), "{{ ref('orders') }} {{ ref('orders').render() }}", "--empty")).toBe(
      '(select * from "tsdbt"."public"."orders" where false limit 0) _dbt_limit_subq_orders "tsdbt"."public"."orders"',
    );
  });
});

describe("macros", () => {
  test("a package's nodes see its own macros and vars, and the root's see the root's", async () => {
    const project = folder({ ...PACKAGE, "macros/m.sql": "{% macro whose() %}root{% endmacro %}" });
    expect(await compiled(project, "kit/models/from_kit.sql")).toBe("kit small");
    expect(await render(project, "{{ whose() }} {{ kit.whose() }} {{ demo.whose() }}")).toBe("root kit root");
  });

  test("dispatch prefers postgres, then the root project, then the configured order", async () => {
    const project = folder(PACKAGE);
    expect(await render(project, "{{ kit.greet() }}")).toBe("kit postgres");
    project.write("macros/m.sql", "{% macro default__greet() %}root default{% endmacro %}");
    expect(await render(project, "{{ kit.greet() }}")).toBe("root default");
    project.write("manifest.yml", `${PROJECT}dispatch: [{ macro_namespace: kit, search_order: [kit, demo] }]`);
    expect(await render(project, "{{ kit.greet() }}")).toBe("kit postgres");
  });

  test("a project's implementation of a built-in gets the defaults, and can call dbt's", async () => {
    const project = folder({
      "macros/m.sql": `{% macro postgres__listagg(a, b, c, d) %}{{ [a, b, c, d] }}{% endmacro %}
        {% macro default__hash(x) %}upper({{ dbt.default__hash(x) }}){% endmacro %}`,
    });
    expect(await render(project, "{{ dbt.listagg('m') }} {{ hash('x') }}")).toBe(
      `['m', "','", None, None] upper(md5(cast(x as TEXT)))`,
    );
  });

  test("ref can be replaced, also for generic tests", async () => {
    const project = folder({
      "macros/m.sql": "{% macro ref(name) %}{{ return(builtins.ref(name).include(database=false)) }}{% endmacro %}",
      "models/s.yml": "models: [{ name: orders, columns: [{ name: id, data_tests: [not_null] }] }]",
    });
    expect(await compiled(project, "demo/models/s.yml/not_null_orders_id.sql")).toContain('from "public"."orders"\n');
  });

  test("generate_schema_name sees the node and can fall back on the default", async () => {
    const project = folder({
      "macros/m.sql": `{% macro generate_schema_name(custom, node) %}
        {{ node.config.materialized }}_{{ dbt.generate_schema_name(custom, node) }}
      {% endmacro %}`,
    });
    expect(await render(project, "{{ ref('orders').schema }}")).toBe("view_public");
  });

  test("a generic test gets rendered arguments, its where, and dbt's overrides", async () => {
    const project = folder({
      "macros/m.sql": `{% test mine(model, to, list) %}{{ model }} {{ to.schema }} {{ list }}{% endtest %}
        {% macro default__test_unique(model, column_name) %}own {{ column_name }}{% endmacro %}`,
      "models/s.yml": `models:
  - name: orders
    columns: [{ name: id, data_tests: [unique] }]
    data_tests:
      - mine:
          name: checked
          arguments: { to: "source('city', 'racks')", list: ["{{ var('srid') }}", "a {{ 1 }}", 2.0] }
          config: { where: id > 0 }`,
    });
    expect(await compiled(project, "demo/models/s.yml/checked.sql")).toBe(
      `(select * from "tsdbt"."public"."orders" where id > 0) dbt_subquery raw [3435, 'a 1', 2.0]`,
    );
    expect(project.read("target/compiled/demo/models/s.yml/unique_orders_id.sql")).toBe("own id");
  });
});

describe("mistakes", () => {
  test.each([
    ["{{ var('sird') }}", "The var 'sird' is not set", "Did you mean 'srid'?"],
    ["{{ var('loop') }}", "defined in terms of itself", ""],
    ["{{ env_var('DBT_ENV_SECRET_KEY') }}", "cannot be read here", ""],
    ["{{ is_incremantal() }}", "'is_incremantal' is undefined", "Did you mean 'is_incremental'?"],
    ["{{ dbt.dateddiff() }}", "dbt has no macro 'dateddiff'", "Did you mean 'datediff'?"],
    ["{{ adapter.get_relaton() }}", "adapter.get_relaton is not supported", "Did you mean 'get_relation'?"],
    ["{{ adapter.dispatch('absent')() }}", "neither postgres__absent nor default__absent", ""],
    ["{% if execute %}{{ ref('orders') }}{% endif %}", "was not reached", "-- depends_on: {{ ref('orders') }}"],
    ["{{ config.require('mine') }}", "The config 'mine' is required", ""],
    ["{{ exceptions.raise_compiler_error('no good') }}", "no good", ""],
    ["{{ metric('revenue') }}", "metric() is not supported", ""],
  ])("%s", async (template, message, hint) => {
    const project = folder({ "models/a.sql": `select\n${template}` }, { DBT_ENV_SECRET_KEY: "hunter2hunter2" });
    const { code, stderr } = await project.runInProcess("compile");
    expect(code).toBe(2);
    for (const part of [message, "models/a.sql:2", hint]) expect(stderr).toContain(part);
  });

  test("a macro that is defined twice names both places", async () => {
    const macro = "{% macro twice() %}{% endmacro %}";
    const { stderr } = await folder({ "macros/a.sql": macro, "macros/b.sql": macro }).runInProcess("parse");
    expect(stderr).toMatch(/defined twice[^]*macros\/b.sql:1[^]*macros\/a.sql:1/);
  });
});

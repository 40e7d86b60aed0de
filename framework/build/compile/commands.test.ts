import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createFolder, createProject } from "../../testing/index.ts";

describe("compile", () => {
  const FILES = {
    "manifest.yml": "name: demo",
    "models/a.sql": "select {{ 1 + 1 }} as id",
    "models/s.yml": "models: [{ name: a, columns: [{ name: id, data_tests: [unique] }] }]",
    "analyses/look.sql": "select * from {{ ref('a') }}",
  };

  test("writes dbt's files without opening a database", async () => {
    const project = createFolder(FILES);
    expect((await project.run("compile")).code).toBe(0);
    expect(project.read("target/compiled/demo/analyses/look.sql")).toBe('select * from "tsdbt"."public"."a"');
    expect(project.read("target/compiled/demo/models/s.yml/unique_a_id.sql")).toContain("having count(*) > 1");
    expect(JSON.parse(project.read("target/manifest.json")).nodes["model.demo.a"].compiled_code).toBe("select 2 as id");
    expect(JSON.parse(project.read("target/run_results.json")).results).toHaveLength(3);
    expect(existsSync(join(project.dir, ".tsdbt"))).toBe(false);
  });

  test("writes every file of a large project", async () => {
    const columns = Array.from({ length: 1200 }, (_, index) => `{ name: c${index}, data_tests: [not_null] }`);
    const project = createFolder({ ...FILES, "models/s.yml": `models: [{ name: a, columns: [${columns.join()}] }]` });
    expect((await project.run("compile")).code).toBe(0);
    expect(readdirSync(join(project.dir, "target/compiled/demo/models/s.yml"))).toHaveLength(1200);
    expect(project.read("target/compiled/demo/models/s.yml/not_null_a_c1199.sql")).toContain("c1199 is null");
  });

  test("prints the node that is named, as text or JSON", async () => {
    const project = createFolder(FILES);
    expect((await project.runInProcess("compile", "-s", "a")).stdout).toBe("select 2 as id\n");
    const { stdout } = await project.runInProcess("compile", "-s", "a", "--output", "json");
    expect(JSON.parse(stdout)).toEqual({ node: "a", compiled: "select 2 as id" });
  });

  test("reports every node's mistake in one pass, and a shared one once", async () => {
    const project = createFolder({
      "manifest.yml": "name: demo",
      "models/e.sql": "{{ config(materialized='ephemeral') }} {{ var('first') }}",
      "models/a.sql": "{{ ref('e') }}",
      "models/b.sql": "{{ var('second') }}",
    });
    const { code, stderr } = await project.runInProcess("compile");
    expect(code).toBe(2);
    expect(stderr).toContain("Found 2 errors");
  });

  test("--defer points at the other run's relation when this target lacks it", async () => {
    const project = await createProject({
      ...FILES,
      "models/a.sql": "{{ config(schema=var('place', 'here')) }} select 1 as id",
    });
    await project.runInProcess("compile", "--vars", "{place: there}", "--target-path", "earlier");
    const { stdout } = await project.runInProcess("compile", "-s", "look", "--defer", "--state", "earlier");
    expect(stdout).toContain('"there"."a"');
  });
});

describe("show", () => {
  test("prints the first rows of an unbuilt model, with shapes as text", async () => {
    const model = "select n, st_point(n, 2) as geom from generate_series(1, 9) n limit 7;\n";
    const project = await createProject({ "models/a.sql": model }, { postgis: true });
    const { stdout } = await project.runInProcess("show", "-s", "a", "--limit", "1");
    expect(stdout).toBe("| n | geom       |\n| - | ---------- |\n| 1 | POINT(1 2) |\n");
    const rows = async (...flags: string[]) =>
      JSON.parse((await project.runInProcess("show", "-s", "a", "--output", "json", ...flags)).stdout).show;
    expect(await rows()).toHaveLength(5);
    expect(await rows("--limit", "-1")).toHaveLength(7);
  });

  test("prints a seed's file without loading it", async () => {
    const project = await createProject({ "seeds/codes.csv": "code,name\n003,a\n4,\n5,c\n" });
    const { stdout } = await project.runInProcess("show", "-s", "codes", "--limit", "2", "--output", "json");
    expect(JSON.parse(stdout).show).toEqual([
      { code: "003", name: "a" },
      { code: "4", name: null },
    ]);
  });

  test.each(["select nextval('counter')", "{% do run_query(\"commit; select nextval('counter')\") %} select 1"])(
    "never writes: %s",
    async (inline) => {
      const project = await createProject();
      await project.query("create sequence counter");
      const { code, stderr } = await project.runInProcess("show", "--inline", inline);
      expect(code).toBe(1);
      expect(stderr).toContain("read-only");
      expect(await project.query("select is_called from counter")).toEqual([{ is_called: false }]);
    },
  );
});

describe("run-operation", () => {
  const MACROS = {
    "macros/m.sql": `{% macro make(name, size=1) %}{% do run_query('create table ' ~ name ~ ' as select ' ~ size ~ ' as n') %}{% endmacro %}
{% macro block(commits) %}{% call statement() %}create table kept (){% endcall %}{% if commits %}{% do adapter.commit() %}{% endif %}{% endmacro %}`,
  };

  test("passes YAML arguments, and keeps what run_query wrote", async () => {
    const project = await createProject(MACROS);
    expect((await project.runInProcess("run-operation", "make", "--args", "{name: t, size: 2.0}")).code).toBe(0);
    expect(await project.query("select n::text from t")).toEqual([{ n: "2.0" }]);
    expect(JSON.parse(project.read("target/run_results.json")).results).toMatchObject([
      { unique_id: "macro.demo.make", status: "success" },
    ]);
    expect((await project.runInProcess("run-operation", "make", "--args", "{name: t}")).code).toBe(1);
  });

  test("a statement block is kept only if committed, and says so otherwise", async () => {
    const project = await createProject(MACROS);
    const isKept = async () => (await project.query("select to_regclass('kept') is not null as kept"))[0]?.kept;
    expect((await project.runInProcess("run-operation", "block", "--args", "{commits: no}")).output).toContain(
      "rolled back",
    );
    expect(await isKept()).toBe(false);
    await project.runInProcess("run-operation", "block", "--args", "{commits: yes}");
    expect(await isKept()).toBe(true);
  });

  test.each([
    [["mkae"], "Did you mean 'make'?"],
    [["make", "--args", "[1]"], "must be a YAML mapping"],
  ])("refuses %j", async (args, message) => {
    const { code, stderr } = await createFolder({ "manifest.yml": "name: demo", ...MACROS }).runInProcess(
      "run-operation",
      ...args,
    );
    expect(code).toBe(2);
    expect(stderr).toContain(message);
  });
});

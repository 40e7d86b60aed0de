import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createFolder } from "../../testing/index.ts";

const FILES = {
  "manifest.yml": "name: demo\nsources: [{name: raw, tables: [{name: t}]}]",
  "models/marts/a.sql": "select * from {{ source('raw', 't') }}",
  "models/off.sql": "{{ config(enabled=false) }}",
  "models/a.yml": "models: [{name: a, meta: {id: 9007199254740993}, columns: [{name: id, tests: [unique, not_null]}]}]",
};

test("parse writes manifest.json with lineage, and opens no database", async () => {
  const folder = createFolder(FILES);
  expect(await folder.run("parse")).toMatchObject({
    code: 0,
    output: expect.stringContaining("Found 1 model, 2 tests, 1 source."),
  });
  const manifest = JSON.parse(folder.read("target/manifest.json"));
  expect(manifest.metadata).toMatchObject({
    dbt_schema_version: expect.stringContaining("manifest/v12"),
    project_name: "demo",
  });
  expect(manifest.nodes["model.demo.a"]).toMatchObject({
    relation_name: '"tsdbt"."public"."a"',
    primary_key: ["id"],
    patch_path: "demo://models/a.yml",
  });
  expect(manifest.child_map["source.demo.raw.t"]).toEqual(["model.demo.a"]);
  expect(Object.keys(manifest.disabled)).toEqual(["model.demo.off"]);
  expect(existsSync(join(folder.dir, ".tsdbt"))).toBe(false);
});

test("manifest.json holds no secret, and a password that is a common word leaves its ids whole", async () => {
  const model = "{{ config(meta={'name': env_var('API_TOKEN')}) }} select 1";
  const env = { API_TOKEN: "tok-31337", DATABASE_URL: "postgres://ann:model@db.example/city" };
  const folder = createFolder({ "manifest.yml": "name: demo", "models/a.sql": model }, env);
  await folder.runInProcess("parse");
  expect(folder.read("target/manifest.json")).not.toContain("tok-31337");
  expect(JSON.parse(folder.read("target/manifest.json")).nodes["model.demo.a"]).toMatchObject({
    unique_id: "model.demo.a",
    resource_type: "model",
  });
});

test("ls prints dbt's formats", async () => {
  const folder = createFolder(FILES);
  const ls = async (...args) => (await folder.runInProcess("ls", ...args)).stdout.trim().split("\n");
  expect(await ls()).toEqual(["demo.marts.a", "source:demo.raw.t", "demo.not_null_a_id", "demo.unique_a_id"]);
  expect(await ls("--output", "name", "--exclude-resource-type", "test")).toEqual(["a", "raw.t"]);
  expect(await ls("--output", "path", "--resource-type", "model")).toEqual(["models/marts/a.sql"]);
  const [line] = await ls("-s", "a", "--output", "json", "--output-keys", "name config.materialized");
  expect(JSON.parse(line)).toEqual({ name: "a", "config.materialized": "view" });
  expect(await folder.runInProcess("ls", "-s", "tag:none")).toMatchObject({ code: 0, stdout: "" });
  expect(await folder.runInProcess("ls", "-s", "mart")).toMatchObject({
    code: 2,
    output: expect.stringContaining("Did you mean 'marts'"),
  });
});

test("clean deletes its targets, and nothing if one of them is unsafe", async () => {
  const folder = createFolder({ "target/x": "", "models/a.sql": "", ".tsdbt/kept": "" });
  const outside = createFolder({ "data/x": "" });
  symlinkSync(outside.dir, join(folder.dir, "link"));
  for (const unsafe of [".", "models", ".tsdbt", "..", "link/data"]) {
    folder.write("manifest.yml", `name: demo\nclean-targets: [target, "${unsafe}"]`);
    expect(await folder.runInProcess("clean")).toMatchObject({
      code: 2,
      output: expect.stringContaining("will not be deleted"),
    });
  }
  expect(existsSync(join(folder.dir, "target"))).toBe(true);
  folder.write("manifest.yml", "name: demo\nclean-targets: [target, link]");
  expect((await folder.runInProcess("clean")).code).toBe(0);
  expect([existsSync(join(folder.dir, "target")), existsSync(join(outside.dir, "data/x"))]).toEqual([false, true]);
});

import { expect, test } from "vitest";
import { createFolder } from "../testing/index.ts";

test("state:modified notices environment variables, but no secret and no schema", async () => {
  const folder = createFolder(
    {
      "manifest.yml": `name: demo\nvars: {year: "{{ env_var('YEAR') }}"}\nmodels: {+schema: "{{ env_var('PLACE') }}"}`,
      "macros/m.sql": "{% macro year() %}{% if execute %}{{ env_var('YEAR') }}{% endif %}{% endmacro %}",
      "models/direct.sql": "select {{ env_var('YEAR') }}",
      "models/by_macro.sql": "select {{ year() }}",
      "models/by_var.sql": "select {{ var('year') }}",
      "models/other.sql": "select '{{ env_var('APP_TOKEN') | length }}'",
      "tests/t.sql": "select {{ env_var('YEAR') }}",
    },
    { YEAR: "2020", PLACE: "prod", APP_TOKEN: "first-token" },
  );
  await folder.runInProcess("parse", "--target-path", "before");
  expect(folder.read("before/manifest.json")).not.toMatch(/APP_TOKEN\\":/);
  const modified = async () =>
    (await folder.runInProcess("ls", "--models", "state:modified", "--state", "before", "--output", "name", "-q"))
      .stdout;
  Object.assign(folder.env, { PLACE: "ci", APP_TOKEN: "second-token" });
  expect(await modified()).toBe("");
  Object.assign(folder.env, { YEAR: "2021" });
  expect(await modified()).toBe("by_macro\nby_var\ndirect\n");
});

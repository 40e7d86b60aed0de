import { expect, test } from "vitest";
import { createLoading, mistakesOf } from "../testing/load-fixture.ts";
import { loadTarget } from "./load-target.ts";

const targetOf = (files, flags?, env?) => loadTarget(createLoading(files, flags, env).invocation);
const DATABASE_URL = "postgres://ann:p%40ssword@db.example:5433/city";
const TARGETS = {
  "manifest.yml": `name: demo
targets:
  prod: {url: "{{ env_var('PROD_URL') }}"}
  dev: {host: localhost, dbname: scratch, user: ann, schema: work}
  ci: {schema_prefix: ci_}`,
};
const profile = (output) => `demo: {target: dev, outputs: {dev: {${output}}}}`;
const DBT = { "dbt_project.yml": "name: demo\nprofile: demo" };

test("is the target's database, or else DATABASE_URL, or else the local one", () => {
  expect(targetOf(TARGETS)).toMatchObject({ name: "dev", origin: "manifest.yml", database: "scratch", schema: "work" });
  expect(targetOf({}, {}, { DATABASE_URL })).toMatchObject({
    origin: "DATABASE_URL",
    database: "city",
    user: "ann",
    schema: "public",
  });
  expect(targetOf(TARGETS, { target: "ci" }, { DATABASE_URL })).toMatchObject({
    database: "city",
    schema: "ci_public",
  });
  expect(targetOf({})).toMatchObject({ origin: "local", server: undefined });
});

test("stops when the default target and DATABASE_URL disagree, unless --target says which", async () => {
  const [mistake] = await mistakesOf(() => targetOf(TARGETS, {}, { DATABASE_URL }));
  expect(mistake).toMatch(/localhost:5432\/scratch, but DATABASE_URL is db.example:5433\/city.*--target/);
  expect(targetOf(TARGETS, { target: "dev" }, { DATABASE_URL }).database).toBe("scratch");
  expect(targetOf(TARGETS, {}, { DATABASE_URL: "postgresql://127.0.0.1/scratch" }).name).toBe("dev");
});

test("reads a profile's Jinja, SSL, role and search path, and hides its password", () => {
  const output = `type: postgres, host: h, port: "{{ env_var('PORT') }}", user: u, pass: "{{ env_var('PW') }}", dbname: d,
    schema: s, sslmode: verify-full, sslrootcert: ca.pem, role: r, search_path: "a,b"`;
  const { invocation } = createLoading(
    { ...DBT, "profiles.yml": profile(output) },
    {},
    { PORT: "6000", PW: "correct horse", DATABASE_URL },
  );
  expect(loadTarget(invocation)).toMatchObject({
    origin: "profiles.yml",
    threads: 1,
    server: {
      port: 6000,
      password: "correct horse",
      sslmode: "verify-full",
      sslrootcert: "ca.pem",
      role: "r",
      searchPath: "a,b",
    },
  });
  expect(invocation.secrets.redact("correct horse")).toBe("*****");
});

test("looks for profiles.yml in --profiles-dir, then the project, then ~/.dbt", () => {
  const loading = createLoading({
    ...DBT,
    ".dbt/profiles.yml": profile("dbname: home"),
    "other/profiles.yml": profile("dbname: given"),
  });
  expect(loadTarget(loading.invocation).database).toBe("home");
  loading.write("profiles.yml", profile("dbname: beside"));
  expect(loadTarget(loading.invocation).database).toBe("beside");
  expect(loadTarget({ ...loading.invocation, flags: { profilesDir: `${loading.dir}/other` } }).database).toBe("given");
});

test.each([
  ["another adapter", { ...DBT, "profiles.yml": profile("type: snowflake") }, {}, "is for snowflake"],
  ["an unknown target", TARGETS, { target: "prd" }, "Did you mean 'prod'"],
  ["a target where there are none", {}, { target: "prod" }, "this project has no targets"],
  ["an unset variable", TARGETS, { target: "prod" }, /^manifest.yml:3:.*PROD_URL/],
  [
    "a misspelt key in a target that is not in use",
    { "manifest.yml": "name: a\ntargets: {dev: {}, prod: {shema: x}}" },
    {},
    "Did you mean 'schema'",
  ],
  ["a missing profile", { ...DBT, "profiles.yml": "dmeo: {}" }, {}, "no profile 'demo'"],
  ["--vars that are not a mapping", {}, { vars: "a:1" }, "--vars must be a mapping"],
])("refuses %s", async (_, files, flags, message) => {
  expect((await mistakesOf(() => targetOf(files, flags))).join("\n")).toMatch(message);
});

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { create } from "tar";
import { expect, test } from "vitest";
import { createFolder, serveHttp } from "../../testing/index.ts";

/** A hub with these versions of `acme/<name>`, each with its own `packages.yml`. */
async function serveHub(packages) {
  const hub = await serveHttp((_, response, { pathname }) => {
    const [, listed] = /^\/api\/v1\/acme\/(\w+)\.json$/.exec(pathname) ?? [];
    const [, name, version] = /^\/(\w+)-(.+)\.tgz$/.exec(pathname) ?? [];
    if (packages[listed]) {
      const versions = Object.keys(packages[listed]).map((each) => [
        each,
        { downloads: { tarball: `${hub.url}/${listed}-${each}.tgz` } },
      ]);
      return response.end(JSON.stringify({ versions: Object.fromEntries(versions) }));
    }
    if (!packages[name]) return response.writeHead(404).end();
    if (packages[name][version] === null) return response.end("not an archive");
    const { dir } = createFolder({
      "top/dbt_project.yml": `name: ${name}`,
      "top/packages.yml": packages[name][version],
      "top/macros/v.sql": `{% macro version() %}${version}{% endmacro %}`,
    });
    return create({ cwd: dir, gzip: true }, ["top"]).pipe(response);
  });
  return hub;
}

const project = (packages, hub?, more = {}) =>
  createFolder(
    { "dbt_project.yml": "name: demo\nprofile: absent", "packages.yml": packages, ...more },
    { DBT_PACKAGE_HUB_URL: hub?.url },
  );
const installed = (folder) => readdirSync(join(folder.dir, "dbt_packages"));
const lockOf = (folder) => load(folder.read("package-lock.yml"));

test("installs the newest versions that everyone accepts, then keeps to the lock until --upgrade", async () => {
  const base = { "1.0.0": "", "1.9.0": "", "1.10.0": "", "1.11.0-rc1": "", "2.0.0": "" };
  const hub = await serveHub({ base, kit: { "0.1.0": "packages: [{package: acme/base, version: '<2.0.0'}]" } });
  const folder = project(
    "packages: [{package: acme/base, version: ['>=1.0.0']}, {package: acme/kit, version: 0.1.0}]",
    hub,
  );
  expect((await folder.run("deps")).code).toBe(0);
  expect(installed(folder)).toEqual(["base", "kit"]);
  expect(lockOf(folder).packages[0]).toEqual({ name: "base", package: "acme/base", version: "1.10.0" });

  base["1.12.0"] = "";
  await folder.runInProcess("deps");
  expect(folder.read("dbt_packages/base/macros/v.sql")).toContain("1.10.0");
  await folder.runInProcess("deps", "--upgrade");
  expect(folder.read("dbt_packages/base/macros/v.sql")).toContain("1.12.0");
});

test("keeps what is installed when a package cannot be had", async () => {
  const hub = await serveHub({ base: { "1.0.0": "", "2.0.0": null } });
  const folder = project("packages: [{package: acme/base, version: 1.0.0}]", hub);
  await folder.runInProcess("deps");
  const lock = folder.read("package-lock.yml");
  for (const [entry, message] of [
    ["{package: acme/base, version: 2.0.0}", "cannot be unpacked"],
    ["{package: acme/base, version: 3.0.0}", "The newest versions are 2.0.0, 1.0.0"],
    ["{package: acme/bass, version: 1.0.0}", "no package 'acme/bass'"],
    ["{package: acme/base}", "'version' is needed"],
    ["{local: nowhere}", "holds no dbt_project.yml"],
  ]) {
    folder.write("packages.yml", `packages: [${entry}]`);
    const { code, output } = await folder.runInProcess("deps");
    expect([code === 0, output]).toEqual([false, expect.stringContaining(message)]);
    expect([installed(folder), folder.read("package-lock.yml")]).toEqual([["base"], lock]);
  }
});

test("links a local package and what it needs, and removes what is no longer listed", async () => {
  const folder = project("packages: [{local: vendor/kit}]", undefined, {
    "vendor/kit/dbt_project.yml": "name: kit",
    "vendor/kit/dependencies.yml": "packages: [{local: ../base}]",
    "vendor/base/manifest.yml": "name: base",
    "vendor/base/models/m.sql": "select 1",
    "dbt_packages/old/dbt_project.yml": "name: old",
    "dbt_packages/notes.txt": "mine",
  });
  for (const _ of ["resolved", "locked"]) {
    await folder.runInProcess("deps");
    expect(installed(folder)).toEqual(["base", "kit", "notes.txt"]);
  }
  expect((await folder.runInProcess("ls")).stdout).toBe("base.m\n");
});

test("pins a git package to its commit, and keeps a secret out of the lock", async () => {
  const repository = createFolder({ "pkg/dbt_project.yml": "name: kit" });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.org", ...args], { cwd: repository.dir })
      .toString()
      .trim();
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "First"],
    ["tag", "1.0"],
  ])
    git(...args);
  const url = "{{ env_var('DBT_ENV_SECRET_URL') }}";
  const folder = project(`packages: [{git: "${url}", revision: 1.0, subdirectory: pkg}]`);
  folder.env.DBT_ENV_SECRET_URL = repository.dir;
  expect((await folder.runInProcess("deps")).code).toBe(0);
  expect(lockOf(folder).packages).toEqual([
    { git: url, name: "kit", revision: git("rev-parse", "HEAD"), subdirectory: "pkg" },
  ]);
  expect((await folder.runInProcess("deps")).code).toBe(0);
  folder.write("packages.yml", `packages: [{git: "${url}", revision: v9}]`);
  expect((await folder.runInProcess("deps")).output).toContain("has no revision 'v9'");
});

test("writes the hash that dbt expects in a lock file", async () => {
  const parent = createFolder({
    "dbt_project.yml": "name: kit",
    "inner/manifest.yml": "name: demo",
    "inner/packages.yml": "packages: [{local: ../}]",
  });
  await parent.runInProcess("deps", "--project-dir", "inner");
  expect(load(parent.read("inner/package-lock.yml")).sha1_hash).toBe("de2deba3d66ce03d8c02949013650cc9b94f6030");
});

import { existsSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { get } from "node:http";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { innerPathShape } from "../../manifest/parse/sites.ts";
import { cleanUpLater, createFolder, createProject } from "../../testing/index.ts";
import { serveFolder } from "./serve-folder.ts";

const PAGES = { "manifest.yml": "name: demo\nsites: [{name: map, pages: web}]\n", "web/index.html": "<h1>Map</h1>" };

function filesIn(folder, site = "map") {
  const dir = join(folder.dir, "target/sites", site);
  return readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(dir, path)).isFile())
    .sort();
}

/** `fetch` would tidy the path before sending it. */
function statusOf(url, path, headers = {}) {
  return new Promise((done, reject) => {
    get(url, { path, headers }, (response) => done(response.resume().statusCode)).on("error", reject);
  });
}

test("a site joins several folders and its exports, without hidden files or TypeScript", async () => {
  const project = await createProject({
    "manifest.yml": `name: demo
exports:
  - { name: lots, model: lots, format: csv }
  - { name: totals, model: lots, format: json }
  - { name: private, model: lots, format: jsonl }
sites:
  - name: map
    pages: [web, { from: bundles/map, to: app }, { from: LICENSE, to: about/license.txt }]
    exports: [lots, { name: totals, to: /configs/totals.json }]
`,
    "models/lots.sql": "select 7 as id",
    "web/index.html": '<script src="app/main.js"></script>',
    "web/main.ts": "",
    "web/.env": "KEY=1",
    "web/.well-known/security.txt": "",
    "bundles/map/main.js": "",
    LICENSE: "",
  });
  await project.runInProcess("build");
  const results = project.read("target/run_results.json");
  const { code, output } = await project.runInProcess("site");
  expect(code, output).toBe(0);
  expect(filesIn(project)).toEqual([
    ".well-known/security.txt",
    "about/license.txt",
    "app/main.js",
    "configs/totals.json",
    "data/lots.csv",
    "index.html",
  ]);
  expect(project.read("target/sites/map/data/lots.csv")).toMatch(/^id\r?\n7/);
  expect(project.read("target/run_results.json")).toBe(results);
});

test("a site is assembled again only if a page or the result changed, and keeps no stale file", async () => {
  const folder = createFolder({ ...PAGES, "web/old.css": "" });
  await folder.runInProcess("site");
  expect((await folder.runInProcess("site")).output).toContain("1 unchanged");
  folder.write("target/sites/map/index.html", "<h1>Edit</h1>");
  await folder.runInProcess("site");
  expect(folder.read("target/sites/map/index.html")).toBe("<h1>Map</h1>");
  folder.remove("web/old.css");
  await folder.runInProcess("site", "map");
  expect(filesIn(folder)).toEqual(["index.html"]);
  expect(existsSync(join(folder.dir, ".tsdbt/local"))).toBe(false);
});

test("the previous site outlasts a failure, and a crash between the renames", async () => {
  const folder = createFolder(PAGES);
  await folder.runInProcess("site");
  renameSync(join(folder.dir, "target/sites/map"), join(folder.dir, "target/sites/.map.previous"));
  folder.write("target/sites/.map.draft/half.html", "");
  folder.remove("web");
  const { code, output } = await folder.runInProcess("site");
  expect(code).toBe(1);
  expect(output).toContain("web does not exist");
  expect(filesIn(folder)).toEqual(["index.html"]);
});

test.each([
  ["{name: map, pages: [web, web]}", "Both web and web give index.html"],
  ["{name: map, pages: [web, {from: web, to: INDEX.html}]}", "Both web and web give INDEX.html"],
  ["{name: map, pages: .}", "holds the project's own files"],
  ["{name: map, pages: here}", "holds the project's own files"],
  ["{name: map, pages: target}", "holds the project's own files"],
  ["{name: map, pages: exports}", "overlaps the export 'lots'"],
  ["{name: map, pages: unbundled}", "loads main.ts, which a browser cannot run"],
  ["{name: map, pages: linked}", "linked/notes.txt is a link that leads out of linked"],
  ["{name: map, pages: [{from: web, to: ../up}]}", "'to' must be a plain path"],
  ["{name: map, page: web}", "Did you mean 'pages'"],
  ["{name: map, exports: [lot]}", "There is no export 'lot'"],
  ["{name: map}", "neither `pages` nor `exports`"],
  ["{name: map, pages: web}, {name: Map, pages: web}", "Two sites are named 'Map'"],
  ["{name: map, pages: web}, {name: b, pages: web, prefix: map/}", "Two sites have the prefix 'map'"],
])("refuses %s", async (sites, message) => {
  const folder = createFolder({
    ...PAGES,
    "manifest.yml": `name: demo\nexports: [{name: lots, model: lots, format: csv}]\nsites: [${sites}]\n`,
    "models/lots.sql": "select 1 as id",
    "unbundled/index.html": '<script type="module" src="main.ts"></script>',
    "linked/index.html": "",
  });
  symlinkSync(".", join(folder.dir, "here"));
  symlinkSync("../manifest.yml", join(folder.dir, "linked/notes.txt"));
  const { code, output } = await folder.runInProcess("site");
  expect(output).toContain(message);
  expect(output).toContain("manifest.yml:3");
  expect(code).not.toBe(0);
  expect(existsSync(join(folder.dir, "target/sites/map"))).toBe(false);
});

test("no `to` or `prefix` that is accepted leads out of its folder", () => {
  const paths = fc.string({ unit: fc.constantFrom("..", ".", "/", "\\", "a", " ") });
  const staysInside = (path) => {
    const { success, data } = innerPathShape.safeParse(path);
    return !success || resolve("/site", data) === `/site${data && "/"}${data}`;
  };
  fc.assert(fc.property(paths, staysInside), { seed: 1, numRuns: 500 });
});

test("serve previews one site at the root, and several side by side, until Ctrl-C", async () => {
  const folder = createFolder({
    ...PAGES,
    "manifest.yml": "name: demo\nsites: [{name: map, pages: web}, {name: more, pages: web}]\n",
  });
  expect((await folder.runInProcess("serve")).output).toContain("run `tsdbt site`");
  await folder.runInProcess("site");
  const probe = await serveFolder(folder.dir, 0);
  const { port } = new URL(probe.url);
  expect((await folder.runInProcess("serve", "--port", port)).output).toContain(`Port ${port} is in use`);
  probe.close();
  for (const { args, path } of [
    { args: ["more"], path: "" },
    { args: [], path: "more/" },
  ]) {
    const serving = folder.spawn("serve", ...args, "--port", port);
    await serving.waitForOutput(`Serving more at ${probe.url}${path}\n`);
    expect(await (await fetch(probe.url + path)).text()).toBe("<h1>Map</h1>");
    expect((await serving.kill("SIGINT")).code).toBe(130);
  }
});

test("files are served with their types and in ranges, and nothing outside the folder is", async () => {
  const types = {
    "a b.html": "text/html; charset=utf-8",
    "a.mjs": "text/javascript; charset=utf-8",
    "a.geojson": "application/geo+json",
    "a.CSV": "text/csv; charset=utf-8",
    "0/0/0.pbf": "application/x-protobuf",
    "a.pmtiles": "application/vnd.pmtiles",
    plain: "application/octet-stream",
  };
  const files = [...Object.keys(types), ".hidden", "../outside.txt"].map((name) => [`site/${name}`, "0123456789"]);
  const folder = createFolder(Object.fromEntries(files));
  symlinkSync("../outside.txt", join(folder.dir, "site/link.txt"));
  const server = await serveFolder(join(folder.dir, "site"), 0);
  cleanUpLater(() => server.close());
  for (const [name, type] of Object.entries(types))
    expect((await fetch(server.url + name, { method: "HEAD" })).headers.get("content-type")).toBe(type);

  const part = await fetch(`${server.url}a.pmtiles?v=1`, { headers: { range: "bytes=2-4" } });
  expect([part.status, part.headers.get("content-range"), await part.text()]).toEqual([206, "bytes 2-4/10", "234"]);
  expect(await statusOf(server.url, "/a.pmtiles", { range: "bytes=20-" })).toBe(416);

  for (const path of ["/../outside.txt", "/%2e%2e%2foutside.txt", "/link.txt"])
    expect(await statusOf(server.url, path)).toBe(403);
  for (const path of ["/.hidden", "/.well-known/../.hidden", "/.well-known/..%2f.hidden", "/0/0/1.pbf", "/0/"])
    expect(await statusOf(server.url, path)).toBe(404);
  for (const path of ["/%", "/a%00"]) expect(await statusOf(server.url, path)).toBe(400);
  expect(await statusOf(server.url, "/plain", { host: "example.org" })).toBe(403);
  expect((await fetch(`${server.url}plain`, { method: "PUT" })).status).toBe(405);
});

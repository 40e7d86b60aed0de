import { readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { manifestOf } from "../../../testing/extract-fixture.ts";
import { shapefileOf } from "../../../testing/files/shapefile.ts";
import { zipOf } from "../../../testing/files/zip.ts";
import { cleanUpLater, createProject, eventually, serverTest } from "../../../testing/index.ts";
import { faultFor, htmlReply, serveLoopback } from "../../../testing/publishers/loopback.ts";

const CSV = "id,owner,lon,lat\n1,Private Name,-87.5,41.5\n2,,,\n";
const POINTS = shapefileOf({ shapeType: 1, fields: { ID: "N3" }, records: [{ parts: [[[1, 2]]], values: [7] }] });

async function projectWith(settings, files = {}) {
  const project = await createProject(files, { postgis: true });
  const configure = (more) => project.write("manifest.yml", manifestOf({ t: { type: "file", ...settings, ...more } }));
  configure({});
  const values = async (list) => (await project.query(`select ${list} from raw.t`)).map((row) => Object.values(row));
  return { ...project, configure, values, extract: (...flags) => project.runInProcess("extract", ...flags) };
}

async function serve(files) {
  const server = await serveLoopback(({ path, headers }) => {
    const reply = files[path];
    return reply?.headers?.etag && reply.headers.etag === headers["if-none-match"] ? { status: 304 } : reply;
  });
  cleanUpLater(() => server.close());
  return server;
}

describe("a local file", () => {
  it("loads as text with points from two columns, and is skipped until its content changes", async () => {
    const project = await projectWith(
      { path: "a.csv", geometry: { x: "LON", y: "lat" }, srid: 4326, exclude: ["owner"] },
      { "a.csv": CSV },
    );
    expect((await project.run("extract")).code).toBe(0);
    expect(await project.values("id, lon, st_asewkt(geom)")).toEqual([
      ["1", "-87.5", "SRID=4326;POINT(-87.5 41.5)"],
      ["2", null, null],
    ]);
    project.write("a.csv", CSV);
    expect((await project.runInProcess("freshness")).code).toBe(99);
    project.write("a.csv", CSV.replace("41.5", '"42,25"'));
    await project.extract();
    expect(await project.values("st_y(geom)")).toEqual([[42.25], [null]]);
  });

  it("takes the SRID from EWKT, asks for it otherwise, and names the line of a bad shape", async () => {
    const project = await projectWith(
      { path: "a.csv", geometry: "geom" },
      { "a.csv": "geom,n\n,1\nSRID=2272;POINT(1 2),2\nPOINT Z (1 2 3),3\n" },
    );
    await project.extract();
    expect(await project.values("st_asewkt(geom)")).toEqual([
      [null],
      ["SRID=2272;POINT(1 2)"],
      ["SRID=2272;POINT(1 2 3)"],
    ]);
    project.write("a.csv", "geom,n\nPOINT(1 2),1\nPOINT(1),2\n");
    expect((await project.extract()).output).toContain("Set `srid`");
    project.configure({ srid: 2272 });
    expect((await project.extract()).output).toMatch(/stops being WKT[^]*a\.csv:3/);
    expect(await project.values("count(*)")).toEqual([["3"]]);
  });

  it.each(["lon", "lat", "owner"])("reveals the excluded %s through no other column, and in no error", async (name) => {
    const csv = "owner,owner,lon,lat\nowner!,owner!,1.75,2.75\n";
    const project = await projectWith(
      { path: "a.csv", geometry: { x: "lon", y: "lat" }, srid: 4326, exclude: [name] },
      { "a.csv": csv },
    );
    const { code, output } = await project.extract();
    const stored = code === 0 ? JSON.stringify(await project.values("to_jsonb(t)")) : "";
    expect(code).toBe(name === "lat" ? 1 : 0);
    expect(stored + output).not.toContain({ lon: "1.75", lat: "2.75", owner: "owner!" }[name]);
  });

  it("lands late properties and wider types of JSON, with history", async () => {
    const records = [
      ...Array.from({ length: 9000 }, (_, id) => ({ id, n: 1, x: null, wkt: "POINT(1 2)" })),
      { id: -1, n: "a", x: 1.5, late: [1] },
    ];
    const jsonl = records.map((record) => JSON.stringify(record)).join("\n");
    const project = await projectWith(
      { path: "a.jsonl.gz", key: ["id"], geometry: "wkt", srid: 4326 },
      { "a.jsonl.gz": gzipSync(jsonl) },
    );
    expect((await project.extract()).code).toBe(0);
    project.write("a.jsonl.gz", gzipSync(jsonl.split("\n").reverse().join("\n")));
    expect((await project.extract()).code).toBe(0);
    const summary = "count(*), count(geom) as shapes, max(n), sum(x), max(late::text) as late";
    expect(await project.values(summary)).toEqual([["9001", "9000", "a", "1.5", "[1]"]]);
  });

  it("notices a change in any part of a shapefile", async () => {
    const files = Object.fromEntries(Object.entries(POINTS).map(([part, bytes]) => [`A.${part.toUpperCase()}`, bytes]));
    const project = await projectWith({ path: "A.SHP" }, files);
    await project.extract();
    project.write("A.DBF", Buffer.from(POINTS.dbf).fill("8", POINTS.dbf.length - 3));
    await project.extract();
    expect(await project.values("id, st_asewkt(geom)")).toEqual([[888, "SRID=4269;POINT(1 2)"]]);
  });

  it("points at the setting when it is missing", async () => {
    const { code, output } = await (await projectWith({ path: "nowhere.csv" })).extract();
    expect([code, output]).toEqual([1, expect.stringMatching(/no such file[^]*manifest\.yml:9/)]);
  });
});

describe("a download", () => {
  it("is spared by its ETag, made again for new settings, and archived once for each content", async () => {
    const files = {
      "/export": { body: CSV, headers: { etag: '"1"', "content-disposition": 'attachment; filename="../a.csv"' } },
    };
    const server = await serve(files);
    const project = await projectWith({ url: `${server.url}/export`, archive: "kept" });
    await project.extract();
    expect((await project.runInProcess("freshness")).code).toBe(99);
    expect(server.requests.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, '"1"']);
    project.configure({ delimiter: "," });
    expect((await project.extract()).output).toContain("2 rows");
    files["/export"] = { body: `${CSV}3,,,\n`, headers: { ...files["/export"].headers, etag: '"2"' } };
    await project.extract();
    const copies = readdirSync(join(project.dir, "kept/city.t")).sort();
    expect(copies.map((name) => project.read(`kept/city.t/${name}`))).toEqual([CSV, `${CSV}3,,,\n`]);
    expect(copies[0]).toMatch(/^\d{4}-\d\d-\d\dT.*_a\.csv$/);
    project.configure({ exclude: ["owner"] });
    expect((await project.extract()).output).toContain("`archive` would keep the values");
  });

  it("is compared by content when there is no ETag", async () => {
    const server = await serve({ "/a.csv": { body: CSV } });
    const project = await projectWith({ url: `${server.url}/a.csv` });
    await project.extract();
    expect((await project.runInProcess("freshness")).code).toBe(99);
  });

  it("fetches the parts of a shapefile that are there", async () => {
    const server = await serve(
      Object.fromEntries(Object.entries(POINTS).map(([part, body]) => [`/a.${part}`, { body }])),
    );
    const project = await projectWith({ url: `${server.url}/a.shp` });
    await project.extract();
    expect(await project.values("id, st_srid(geom)")).toEqual([[7, 4269]]);
  });

  it.each([
    ["breaks off", (_, reply) => ({ ...reply, hangUp: true })],
    ["is an HTML page", () => htmlReply("Busy")],
    ["is half a zip", (_, reply) => ({ body: reply.body.subarray(0, 60) })],
  ])("that %s is tried again, and never published", async (_, fault) => {
    const files = { "/a.zip": { body: zipOf({ "a.csv": CSV }) } };
    const server = await serve(files);
    const project = await projectWith({ url: `${server.url}/a.zip`, retries: 1 });
    server.fault = faultFor(1, () => true, fault);
    expect((await project.extract()).code).toBe(0);
    files["/a.zip"] = { body: zipOf({ "a.csv": `${CSV}3,,,\n` }) };
    server.fault = fault;
    expect((await project.extract()).code).toBe(1);
    expect(await project.values("id")).toEqual([["1"], ["2"]]);
  });

  serverTest("leaves no file behind when the process is killed", async () => {
    const server = await serve({ "/a.csv": { body: CSV, hangUp: true } });
    const project = await projectWith({ url: `${server.url}/a.csv`, exclude: ["owner"] }, { "tmp/.keep": "" });
    project.env.TMPDIR = join(project.dir, "tmp");
    const running = project.spawn("extract");
    await eventually(() => server.requests.length > 1);
    await running.kill("SIGKILL");
    const left = readdirSync(project.env.TMPDIR, { recursive: true, withFileTypes: true });
    expect(
      left.filter((entry) => entry.isFile() && !entry.parentPath.includes("compile-cache")).map(({ name }) => name),
    ).toEqual([".keep"]);
  });
});

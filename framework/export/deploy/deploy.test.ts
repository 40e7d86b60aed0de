import { createHash, createHmac } from "node:crypto";
import { request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { createFolder, createProject, eventually, serveHttp } from "../../testing/index.ts";
import { createPipelineFixture } from "../../testing/pipeline-fixture.ts";
import { startS3, testsS3 } from "../../testing/s3-server.ts";
import { PART_BYTES } from "./bucket-folder.ts";

const RECORD = ".tsdbt-deploy.json";
const PAGES = { "web/index.html": "one", "web/app.js": "one" };

describe.skipIf(!testsS3)("deploy", () => {
  let s3;
  let count = 0;
  beforeAll(async () => void (s3 = await startS3("public")), 60_000);

  /** A prefix of the test's own, behind a proxy that notes each request and lets `fault` answer it. */
  async function createBucket(folder, site = "map") {
    const prefix = `test-${++count}`;
    const root = `/public/${prefix}/${site}/`;
    const bucket = {
      writes: [],
      fault: () => false,
      fetch: (path, init) => s3.fetch(root + path.split("/").map(encodeURIComponent).join("/"), init),
      text: (path) => bucket.fetch(path).then((response) => (response.ok ? response.text() : undefined)),
      yaml: (more = "") =>
        `deploy: {default: {bucket: public, prefix: ${prefix}, endpoint: "${proxy.url}", ${more}}}\n`,
      async deploy(code, ...args) {
        bucket.writes.length = 0;
        const result = await folder.runInProcess("deploy", ...args);
        expect(result.code, result.output).toBe(code);
        return result.output;
      },
      prefix,
    };
    const proxy = await serveHttp((request, response, url) => {
      const { method, headers } = request;
      const what = `${method} ${decodeURIComponent(url.pathname).replace(root, "")}`;
      if (bucket.fault(what, response, url)) return;
      if (method !== "GET" && method !== "HEAD") bucket.writes.push(what);
      const passed = forward(s3.url + request.url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      request.pipe(passed.on("error", () => response.destroy()));
    });
    Object.assign(folder.env, { AWS_ACCESS_KEY_ID: s3.accessKeyId, AWS_SECRET_ACCESS_KEY: s3.secretAccessKey });
    return bucket;
  }

  async function createSite(files = PAGES, settings = "") {
    const folder = createFolder(files);
    const bucket = await createBucket(folder);
    const configure = (more, site = "") =>
      folder.write("manifest.yml", `name: demo\nsites: [{name: map, pages: web, ${site}}]\n${bucket.yaml(more)}`);
    configure(settings);
    return { folder, bucket, configure };
  }

  const uploads = ({ writes }) => writes.filter((what) => !what.endsWith(RECORD));

  test("sends data before pages with their types and caching, then only what changed", async () => {
    const project = await createProject(
      { ...PAGES, "models/lots.sql": "select 1 as id, st_point(1, 1, 4326) as geom" },
      { postgis: true },
    );
    const bucket = await createBucket(project);
    const manifest = `name: demo
exports: [{name: lots, model: lots, format: tiles, maxzoom: 0}]
sites: [{name: map, pages: web, exports: [lots], cache_control: {"*.css": max-age=60}}]
${bucket.yaml()}`;
    project.write("manifest.yml", manifest);
    await project.runInProcess("build");
    expect(await bucket.deploy(0, "--dry-run")).toMatch(/would upload 4 files[^]*upload index.html/);
    expect(bucket.writes).toEqual([]);

    expect(await bucket.deploy(0)).not.toMatch(/1 of 4 files[^]*2 of 4 files[^]*3 of 4 files/);
    const paths = ["data/lots/0/0/0.pbf", "data/lots/tiles.json", "app.js", "index.html"];
    expect(bucket.writes).toEqual([RECORD, ...paths, RECORD].map((path) => `PUT ${path}`));
    const headersOf = (path) =>
      bucket.fetch(path).then(({ headers }) => [headers.get("content-type"), headers.get("cache-control")]);
    expect(await Promise.all(paths.map(headersOf))).toEqual([
      ["application/x-protobuf", "public, max-age=300"],
      ["application/json; charset=utf-8", "public, max-age=300"],
      ["text/javascript; charset=utf-8", "no-cache"],
      ["text/html; charset=utf-8", "no-cache"],
    ]);

    project.remove("target");
    expect(await bucket.deploy(0)).toContain("is up to date");
    expect(bucket.writes).toEqual([]);

    project.write("manifest.yml", manifest.replace("*.css", "*.js"));
    await bucket.fetch("index.html", { method: "DELETE" });
    await bucket.deploy(0);
    expect(uploads(bucket)).toEqual(["PUT app.js", "PUT index.html"]);
    expect((await headersOf("app.js"))[1]).toBe("max-age=60");
  });

  test("keeps names as they are, over several pages of a listing", async () => {
    const names = ["a b.txt", "a+b.txt", "100%.txt", "q?#.txt", "R&D <1>'s (x)*.txt", "żółć/😀.txt"];
    const { folder, bucket } = await createSite(Object.fromEntries(names.map((name) => [`web/${name}`, name])));
    const others = Array.from({ length: 10 }, (_, lane) => lane).map(async (lane) => {
      for (let n = 0; n < 100; n++) await bucket.fetch(`0-${lane}-${n}`, { method: "PUT", body: "" });
    });
    await Promise.all(others);
    await bucket.deploy(0);
    expect(await Promise.all(names.map(bucket.text))).toEqual(names);
    expect(await bucket.deploy(0)).toContain("is up to date");
    folder.remove("web");
    folder.write("web/index.html", "");
    await bucket.deploy(0);
    expect(await Promise.all(names.map(bucket.text))).toEqual(names.map(() => undefined));
  });

  test("deletes and replaces only what it put there", async () => {
    const { folder, bucket } = await createSite({ ...PAGES, "web/patched.txt": "ours" });
    for (const path of ["theirs.txt", "app.js"]) await bucket.fetch(path, { method: "PUT", body: "theirs" });
    expect(await bucket.deploy(1)).toMatch(/would replace 1 file that something else put[^]*found app.js/);
    expect(bucket.writes).toEqual([]);
    await bucket.deploy(0, "--overwrite");

    await bucket.fetch("patched.txt", { method: "PUT", body: "theirs" });
    for (const path of ["web/patched.txt", "web/app.js"]) folder.remove(path);
    folder.write("web/index.html", "two");
    await bucket.deploy(0);
    expect(uploads(bucket)).toEqual(["PUT index.html", "DELETE app.js"]);
    expect(await Promise.all(["theirs.txt", "patched.txt"].map(bucket.text))).toEqual(["theirs", "theirs"]);
  });

  test("stops at another project's folder, at a record that it cannot read, and at a rival deploy", async () => {
    const { folder, bucket } = await createSite();
    await bucket.deploy(0);
    const record = JSON.parse(await bucket.text(RECORD));
    const replace = (body) => bucket.fetch(RECORD, { method: "PUT", body });
    folder.remove("web/app.js");
    for (const [body, message] of [
      [JSON.stringify({ ...record, owner: { ...record.owner, target: "prod" } }), "target 'prod'"],
      [JSON.stringify({ format: 2 }), "A newer tsdbt wrote"],
      ["{", "is damaged"],
    ]) {
      await replace(body);
      expect(await bucket.deploy(1)).toContain(message);
      expect(bucket.writes).toEqual([]);
    }
    await replace(JSON.stringify(record));
    folder.write("web/index.html", "two");
    bucket.fault = (what, response) =>
      what === "PUT index.html" && replace(JSON.stringify({ ...record, run: "rival" })).then(() => response.end());
    expect(await bucket.deploy(1)).toContain("Another deploy is writing");
    expect(await bucket.text("app.js")).toBe("one");
  });

  test("a killed deploy leaves the previous pages whole, and the next one knows what it left", async () => {
    const { folder, bucket } = await createSite();
    await bucket.deploy(0);
    folder.remove("web/app.js");
    for (const name of ["index.html", "kept.js", "dropped.js", "late.html"]) folder.write(`web/${name}`, "two");
    let isAtPages = false;
    bucket.fault = (what) => /^PUT .*html$/.test(what) && (isAtPages = true);
    const running = folder.spawn("deploy");
    await eventually(() => isAtPages);
    await running.kill("SIGKILL");
    expect(await Promise.all(["index.html", "app.js"].map(bucket.text))).toEqual(["one", "one"]);

    bucket.fault = () => false;
    await bucket.fetch("late.html", { method: "PUT", body: "theirs" });
    for (const name of ["dropped.js", "late.html"]) folder.remove(`web/${name}`);
    await bucket.deploy(0);
    expect(uploads(bucket).sort()).toEqual(["DELETE app.js", "DELETE dropped.js", "PUT index.html"]);
  });

  test("sends a large file in parts, tries again, and clears the parts of an upload that failed", async () => {
    const bytes = Buffer.alloc(PART_BYTES + 1000, "0123456789abcde");
    const { bucket } = await createSite({ "web/big.pmtiles": bytes }, "retries: 2");
    const unfinished = async () => (await s3.fetch(`/public?uploads&prefix=${bucket.prefix}/`)).text();
    bucket.fault = (_what, response, url) =>
      url.searchParams.get("partNumber") === "2" && response.writeHead(503).end();
    expect(await bucket.deploy(1)).toContain("answered 503 (tried 3 times)");
    expect(await bucket.text("big.pmtiles")).toBeUndefined();
    expect(await unfinished()).toContain("big.pmtiles");

    const faults = {
      PUT: [(response) => response.destroy()],
      POST: [(response) => response.end("<Error><Code>InternalError</Code></Error>")],
    };
    bucket.fault = (what, response, url) =>
      url.searchParams.has("uploadId") && faults[what.split(" ")[0]]?.pop()?.(response);
    await bucket.deploy(0);
    expect(faults).toEqual({ PUT: [], POST: [] });
    const stored = await bucket.fetch("big.pmtiles");
    expect(stored.headers.get("content-type")).toBe("application/vnd.pmtiles");
    expect(bytes.equals(Buffer.from(await stored.arrayBuffer()))).toBe(true);
    expect(await unfinished()).not.toContain("big.pmtiles");
    expect(await bucket.deploy(0)).toContain("is up to date");
  });

  test("tells CloudFront of a change once, even if that failed the first time", async () => {
    const { bucket, configure } = await createSite();
    const calls = [];
    const cloudfront = await serveHttp(async (request, response) => {
      const count = calls.push({ path: request.url, headers: request.headers, body: await buffer(request) });
      response.writeHead(count === 1 ? 403 : 201).end();
    });
    configure(`cloudfront: {distribution_id: E123, origin_path: /${bucket.prefix}, endpoint: "${cloudfront.url}"}`);
    await bucket.deploy(0, "--dry-run");
    expect(calls).toEqual([]);
    await bucket.deploy(1);
    await bucket.deploy(0);
    expect(uploads(bucket)).toEqual([]);
    await bucket.deploy(0);
    expect(calls).toHaveLength(2);
    const { path, headers, body } = calls[1];
    expect(path).toBe("/2020-05-31/distribution/E123/invalidation");
    expect(String(body)).toContain("<Quantity>1</Quantity><Items><Path>/map/*</Path></Items>");

    const sha256 = (data) => createHash("sha256").update(data).digest("hex");
    const [, scope, names, signature] = /\/(.*), SignedHeaders=(.*), Signature=(.*)/.exec(headers.authorization);
    const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
    const canonical = ["POST", path, "", lines.join(""), names, sha256(body)].join("\n");
    const steps = [
      ...scope.split("/"),
      ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n"),
    ];
    const expected = steps.reduce(
      (key, step) => createHmac("sha256", key).update(step).digest(),
      `AWS4${s3.secretAccessKey}`,
    );
    expect(scope).toMatch(/^\d{8}\/us-east-1\/cloudfront\/aws4_request$/);
    expect(signature).toBe(expected.toString("hex"));
  });

  test("explains a wrong key or bucket, and shows no key", async () => {
    const { folder, bucket, configure } = await createSite();
    folder.env.AWS_SECRET_ACCESS_KEY = "wrong-key";
    expect(await bucket.deploy(1)).toContain("Check the secret key");

    Object.assign(folder.env, { ID: s3.accessKeyId, HUSH: s3.secretAccessKey });
    configure(`access_key_id: "{{ env_var('ID') }}", secret_access_key: "{{ env_var('HUSH') }}"`);
    bucket.fault = (_what, response) =>
      response.writeHead(400).end(`<Error><Message>${s3.accessKeyId} ${s3.secretAccessKey}</Message></Error>`);
    expect(await bucket.deploy(1, "--debug")).toContain("answered 400: ***** *****");

    bucket.fault = () => false;
    folder.write("manifest.yml", folder.read("manifest.yml").replace("bucket: public", "bucket: absent"));
    expect(await bucket.deploy(1)).toContain("Create the bucket");
  });

  test("the pipeline deploys the sites whose data passed, and no other", async () => {
    const project = await createPipelineFixture();
    const bucket = await createBucket(project, "lots");
    project.extend(bucket.yaml());
    expect((await project.runInProcess("pipeline", "--deploy")).code).toBe(0);
    project.publish("lots", [{ id: "1" }, { id: "1" }, { id: "2" }, { id: "3" }]);
    project.publish("racks", 4);
    bucket.writes.length = 0;
    expect((await project.runInProcess("pipeline", "--deploy")).code).toBe(1);
    expect(uploads(bucket)).toEqual([`PUT /public/${bucket.prefix}/racks/data/racks.json`]);
    await bucket.deploy(1, "lots");
    expect(bucket.writes).toEqual([]);
    expect(JSON.parse(await bucket.text("data/lots.json"))).toHaveLength(3);
  });
});

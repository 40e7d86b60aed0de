import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { describe, expect, test } from "vitest";
import { createInvocation } from "../invocation.ts";
import { cleanUpLater, createDatabase, createFolder, eventually, serverTest } from "../testing/index.ts";
import { withRelationLock } from "./advisory-lock.ts";
import { ensurePostgis, ensureSchema } from "./catalog.ts";
import { openDatabase } from "./open-database.ts";
import { resolveServer } from "./server-address.ts";
import type { ServerSettings } from "./target.ts";

const SLEEPERS = "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";

async function ask(server: ServerSettings, sql = "select 1", projectDir = ".") {
  const database = openDatabase({ server, threads: 1 }, createInvocation({ command: "run", projectDir }));
  const results = await database
    .withConnection((connection) => connection.execute(sql))
    .finally(() => database.close());
  return results[0]?.rows[0];
}

async function listen(onSocket: (socket: Socket) => void) {
  const server = createServer((socket) => onSocket(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close());
  return { host: "127.0.0.1", port: (server.address() as AddressInfo).port, user: "postgres" };
}

function relay(socket: Socket, url: string) {
  const upstream = connect(`${decodeURIComponent(new URL(url).hostname)}/.s.PGSQL.5432`);
  socket
    .on("error", () => upstream.destroy())
    .pipe(upstream.on("error", () => socket.destroy()))
    .pipe(socket);
}

describe("settings", () => {
  const resolve = (settings: ServerSettings, env = {}) => {
    const invocation = createInvocation({ command: "run", projectDir: ".", env });
    return { ...resolveServer(settings, invocation), redact: (text: string) => invocation.secrets.redact(text) };
  };

  test("a field wins over the URL, and the URL over the variables", () => {
    const env = { PGPORT: "6000", PGUSER: "other", PGSSLMODE: "disable" };
    const address = resolve(
      { url: "postgres://me:p%40ss-word@db.example/gis?sslmode=require", host: "near.example" },
      env,
    );
    expect(address).toMatchObject({
      host: "near.example",
      port: 6000,
      user: "me",
      database: "gis",
      sslmode: "require",
    });
    expect(address.redact("p@ss-word p%40ss-word")).toBe("***** *****");
  });

  test("a password that is a common word is hidden only as a password", () => {
    const { redact } = resolve({ url: "postgres://me:dbt@db.example/gis" });
    expect(redact("dbt_utils at me:dbt@db.example")).toBe("dbt_utils at me*****db.example");
  });

  test.for([
    "mysql://me:secret@db.example/gis",
    "postgres://me:se#cret@db.example/gis",
    "postgres://me:12/cret@db.example/gis",
  ])("%s is refused without being shown", (url) =>
    expect(() => resolve({ url })).toThrow(/^DATABASE_URL is not a Postgres URL\.$/),
  );
});

describe("connecting", () => {
  test("says when a server drops connections, after trying again", async () => {
    let tries = 0;
    const server = await listen((socket) => (tries++, socket.destroy()));
    await expect(ask({ ...server, password: "hunter2" })).rejects.toMatchObject({
      code: "connection",
      message: expect.stringContaining(`Cannot connect to database postgres on 127.0.0.1:${server.port}`),
    });
    expect(tries).toBe(2);
  });

  test("says when a password is wrong, or missing", async () => {
    const fields = "SFATAL\0C28P01\0Mpassword authentication failed\0\0";
    const server = await listen((socket) =>
      socket.on("data", (bytes) => {
        if (bytes[0] === 0) socket.write("R\0\0\0\x08\0\0\0\x03");
        else socket.end(`E\0\0\0${String.fromCharCode(fields.length + 4)}${fields}`);
      }),
    );
    const settings = { ...server, sslmode: "disable" } as const;
    await expect(ask({ ...settings, password: "x" })).rejects.toMatchObject({ hint: "Check the user and password." });
    await expect(ask(settings)).rejects.toThrow("asks for a password");
  });

  serverTest("says when the database or the role does not exist", async () => {
    const { url } = await createDatabase();
    await expect(ask({ url, database: "nope" })).rejects.toMatchObject({ hint: expect.stringContaining("create it") });
    await expect(ask({ url, role: "nope" })).rejects.toThrow('role "nope" does not exist');
  });

  serverTest("takes the role and search path, and has them again after a borrower changed them", async () => {
    const { url, createRole, open } = await createDatabase();
    const { name } = await createRole();
    const database = openDatabase({ server: { url, role: name, searchPath: "a, b" }, threads: 1 }, open().invocation);
    cleanUpLater(() => database.close());
    await database.withConnection((connection) => connection.execute("reset role; set search_path = c"));
    const sql = "select current_user, current_setting('search_path'), current_setting('application_name')";
    const [result] = await database.withConnection((connection) => connection.execute(sql));
    expect(result?.rows).toEqual([[name, "a, b", "tsdbt"]]);
  });

  serverTest("follows each sslmode", async () => {
    const { url } = await createDatabase();
    const folder = createFolder();
    for (const name of ["server", "other"]) {
      const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}.example`;
      execFileSync("openssl", `${request} -keyout ${name}.key -out ${name}.crt`.split(" "), {
        cwd: folder.dir,
        stdio: "pipe",
      });
    }
    const identity = { isServer: true, key: folder.read("server.key"), cert: folder.read("server.crt") };
    const secure = await listen((socket) =>
      socket.once("data", () => socket.write("S", () => relay(new TLSSocket(socket, identity), url))),
    );
    const plain = await listen((socket) => relay(socket, url));
    const outcome = (settings: ServerSettings) => ask(settings, "select 'ok'", folder.dir).then(String, String);

    expect(await outcome(secure)).toBe("ok");
    expect(await outcome(plain)).toBe("ok");
    expect(await outcome({ ...secure, sslmode: "require" })).toBe("ok");
    expect(await outcome({ ...plain, sslmode: "require" })).toContain("does not support SSL");
    expect(await outcome({ ...secure, sslmode: "verify-ca", sslrootcert: "server.crt" })).toBe("ok");
    expect(await outcome({ ...secure, sslmode: "verify-ca", sslrootcert: "other.crt" })).toContain("self-signed");
    expect(await outcome({ ...secure, sslmode: "verify-full", sslrootcert: "server.crt" })).toContain("does not match");
    expect(await outcome({ ...secure, sslmode: "verify-full" })).toContain("self-signed");
  });
});

describe("the pool", () => {
  test("says which database it uses once, on first use", async () => {
    const { database, events } = (await createDatabase()).open();
    expect(events).toEqual([]);
    await Promise.all([1, 2].map(() => database.withConnection(async () => {})));
    expect(events).toEqual([{ kind: "database", description: database.description }]);
  });

  serverTest("cancels on Ctrl-C when it is full, and also what starts just after", async () => {
    const { open, query } = await createDatabase();
    const interruption = new AbortController();
    const { database } = open({ signal: interruption.signal });
    const sleep = () =>
      database.withConnection((connection) => connection.execute("select pg_sleep(600)")).catch(String);
    const sleeping = [1, 2, 3, 4, 5].map(sleep);
    await eventually(async () => (await query(SLEEPERS)).length === 4);
    interruption.abort();
    for (const outcome of await Promise.all(sleeping)) expect(outcome).toContain("canceling statement");
  });

  serverTest("turns a lost connection into an error, and connects again", async () => {
    const { open, query } = await createDatabase();
    const { database } = open();
    const lost = database.withConnection((connection) =>
      connection.execute("select pg_terminate_backend(pg_backend_pid())"),
    );
    await expect(lost).rejects.toMatchObject({ code: "connection" });
    const pid = async () =>
      (await database.withConnection((each) => each.execute("select pg_backend_pid()")))[0]?.rows[0];
    const idle = await pid();
    await query("select pg_terminate_backend($1, 10000)", idle);
    expect(await pid()).not.toEqual(idle);
  });

  serverTest("leaves no query running when its process is gone", async () => {
    const { open, query } = await createDatabase();
    const { database } = open();
    const sleeping = database.withConnection((connection) => connection.execute("select pg_sleep(600)")).catch(String);
    await eventually(async () => (await query(SLEEPERS)).length === 1);
    await database.close();
    expect(await sleeping).toContain("Lost the connection");
    await eventually(async () => (await query(SLEEPERS)).length === 0);
  });
});

describe("with other runs and roles", () => {
  serverTest("a schema and PostGIS are created once", async () => {
    const database = await createDatabase();
    const connections = await Promise.all([1, 2, 3].map(() => database.connect()));
    await Promise.all(connections.map((connection) => ensureSchema(connection, "it's $$")));
    await Promise.all(connections.map(ensurePostgis));
    const sql = `select to_regnamespace('"it''s $$"') is not null as made, st_x('POINT(3 4)'::geometry) as x`;
    expect(await database.query(sql)).toEqual([{ made: true, x: 3 }]);
  });

  serverTest("a role that may not create them is told what to ask for", async () => {
    const database = await createDatabase();
    const connection = await database.connect((await database.createRole()).name);
    await ensureSchema(connection, "public");
    await expect(ensureSchema(connection, "raw")).rejects.toMatchObject({
      hint: expect.stringContaining('schema "raw"'),
    });
    await expect(ensurePostgis(connection)).rejects.toMatchObject({
      hint: expect.stringContaining("create extension"),
    });
  });

  serverTest("a relation's second writer waits, even for a first that fails", async () => {
    const database = await createDatabase();
    const [one, two] = [await database.connect(), await database.connect()];
    const relation = { schema: "public", identifier: "orders" };
    const steps: string[] = [];
    let second: Promise<unknown> | undefined;
    async function first() {
      second = withRelationLock(
        two,
        relation,
        async () => steps.push("second"),
        (note) => steps.push(note),
      );
      await eventually(() => steps.length > 0);
      steps.push("first");
      await one.execute("begin; select 1 / 0");
    }
    await expect(withRelationLock(one, relation, first, expect.unreachable)).rejects.toThrow("division by zero");
    await second;
    expect(steps).toEqual(["waiting for another run that is writing public.orders", "first", "second"]);
  });
});

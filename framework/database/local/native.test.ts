import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect } from "vitest";
import { createInvocation } from "../../invocation.ts";
import { cleanUpLater, createFolder, eventually, hasServer, serverTest, type TestFolder } from "../../testing/index.ts";
import { openDatabase } from "../open-database.ts";
import { isClusterRunning, stopCluster } from "./cluster.ts";

describe("a native local database, in a private folder with a long name", () => {
  let folder: TestFolder;
  let dir: string;
  let started: Awaited<ReturnType<TestFolder["run"]>>[];
  const local = (project = dir) => join(project, ".tsdbt/local");
  const run = (...args: string[]) => folder.runInProcess(...args, "--project-dir", dir);
  const socketDir = async () => decodeURIComponent(new URL((await run("db", "url")).stdout).hostname);

  async function ask(sql: string, projectDir = dir) {
    const invocation = createInvocation({ command: "run", projectDir, env: folder.env });
    const database = openDatabase({ server: undefined, threads: 2 }, invocation);
    const results = await database.withConnection((each) => each.execute(sql)).finally(() => database.close());
    return results.at(-1)?.rows.flat();
  }

  beforeAll(async () => {
    if (!hasServer) return;
    const name = `my maps/${"a long name ".repeat(12)}é`;
    folder = createFolder({ [`${name}/manifest.yml`]: "name: demo" });
    dir = join(folder.dir, name);
    chmodSync(dir, 0o700);
    cleanUpLater(() => stopCluster(local()));
    started = await Promise.all([1, 2].map(() => folder.run("db", "url", "--project-dir", dir)));
    await ask("create table kept as select 7 as n");
  });

  serverTest("is created once by two commands that start together, and psql reaches it", () => {
    const [one, two] = started;
    expect(one).toMatchObject({ code: 0, stdout: two?.stdout });
    expect(started.filter(({ stderr }) => stderr.includes("Creating"))).toHaveLength(1);
    expect(execFileSync("psql", [one?.stdout.trim() ?? "", "-XAtc", "table kept"], { encoding: "utf8" })).toBe("7\n");
  });

  serverTest("is private, durable, and knows Unicode", async () => {
    const sql = "select current_setting('listen_addresses'), current_setting('fsync'), upper('é')";
    expect(await ask(sql)).toEqual(["", "on", "É"]);
    expect(statSync(await socketDir()).mode & 0o777).toBe(0o700);
  });

  serverTest("follows its folder when that moves, and a copy is a database of its own", async () => {
    const [moved, copy] = [join(folder.dir, "moved"), join(folder.dir, "copy")];
    renameSync(dir, moved);
    dir = moved;
    await ask("checkpoint");
    execFileSync("cp", ["-r", dir, copy]);
    cleanUpLater(() => stopCluster(local(copy)));
    expect(await ask("update kept set n = n + 1 returning n", copy)).toEqual(["8"]);
    expect(await ask("table kept")).toEqual(["7"]);
  });

  serverTest("starts again after a stop, past a pid file that names another process", async () => {
    const pidFile = join(local(), "data/postmaster.pid");
    const stale = readFileSync(pidFile, "utf8").replace(/^\d+/, String(process.pid));
    expect((await run("db", "stop")).stdout).toContain("Stopped");
    writeFileSync(pidFile, stale);
    expect((await run("db", "stop")).stdout).toContain("not running");
    expect(await ask("table kept")).toEqual(["7"]);
  });

  serverTest("keeps its rows when its server is killed, or its socket is cleaned away", async () => {
    process.kill(Number.parseInt(readFileSync(join(local(), "data/postmaster.pid"), "utf8")), "SIGKILL");
    await eventually(() => !isClusterRunning(local()));
    expect(await ask("table kept")).toEqual(["7"]);
    rmSync(await socketDir(), { recursive: true });
    expect(await ask("table kept")).toEqual(["7"]);
  });

  serverTest("is never swapped for another kind, version or format", async () => {
    await run("db", "stop");
    const file = join(local(), "database.json");
    const marker = readFileSync(file, "utf8");
    const cases = [
      [marker, { TSDBT_LOCAL: "pglite" }, "was created as native"],
      [marker, { TSDBT_PG_BIN: folder.dir }, "which is not installed"],
      [marker.replace(/"postgresMajor":\d+/, '"postgresMajor":9'), {}, "needs Postgres 9"],
      [marker.replace('"format":1', '"format":2'), {}, "A newer tsdbt"],
      ["", {}, "is damaged"],
    ] as const;
    for (const [text, env, message] of cases) {
      writeFileSync(file, text);
      const result = await createFolder({}, env).runInProcess("db", "url", "--project-dir", dir);
      expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
    rmSync(file);
    expect((await run("db", "url")).stderr).toContain("holds files but no database.json");
    writeFileSync(file, marker);
    expect(await ask("table kept")).toEqual(["7"]);
  });

  serverTest("is deleted only with consent, and made anew after a creation that was cut short", async () => {
    expect(await run("db", "reset")).toMatchObject({ code: 2, stderr: expect.stringContaining("raw history") });
    expect(await ask("table kept")).toEqual(["7"]);
    expect((await run("db", "reset", "--yes")).code).toBe(0);
    mkdirSync(join(local(), "data/base"), { recursive: true });
    writeFileSync(join(local(), "database.json"), '{"format":1,"complete":false}');
    expect(await ask("select to_regclass('kept')")).toEqual([null]);
  });
});

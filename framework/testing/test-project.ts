import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { stopLocalDatabase } from "../database/local/manage.ts";
import { createInvocation } from "../invocation.ts";
import { cleanUpLater } from "./cleanup.ts";
import { runInProcess, spawnCommand, type CommandResult, type RunningCommand } from "./test-command.ts";
import { createDatabase, needServer, type TestDatabase } from "./test-database.ts";

export type Files = Readonly<Record<string, string | Uint8Array>>;

export interface TestFolder {
  readonly dir: string;
  /** All that commands see of the environment. Change it at will. */
  readonly env: Record<string, string | undefined>;
  write(path: string, content: string | Uint8Array): void;
  read(path: string): string;
  remove(path: string): void;
  /** Runs the built command to its end. */
  run(...args: string[]): Promise<CommandResult>;
  runInProcess(...args: string[]): Promise<CommandResult>;
  spawn(...args: string[]): RunningCommand;
}

export type TestProject = TestFolder & TestDatabase;

/** A folder with just these files. A command that needs a database there makes a local one. */
export function createFolder(files: Files = {}, extraEnv: TestFolder["env"] = {}): TestFolder {
  const dir = mkdtempSync(join(inject("scratchDir"), "project-"));
  const { PATH, TSDBT_PG_BIN } = process.env;
  const env = { PATH, TSDBT_PG_BIN, HOME: dir, ...extraEnv };
  cleanUpLater(async () => {
    await stopLocalDatabase(createInvocation({ command: "db stop", projectDir: dir, env }));
    rmSync(dir, { recursive: true, force: true });
  });
  function write(path: string, content: string | Uint8Array): void {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  for (const [path, content] of Object.entries(files)) write(path, content);
  return {
    dir,
    env,
    write,
    read: (path) => readFileSync(join(dir, path), "utf8"),
    remove: (path) => rmSync(join(dir, path), { recursive: true }),
    run: (...args) => spawnCommand(args, dir, env).done,
    runInProcess: (...args) => runInProcess(args, dir, env),
    spawn: (...args) => spawnCommand(args, dir, env),
  };
}

/**
 * A project with a database of its own in `DATABASE_URL`, and a manifest if `files` has none. For a profiles.yml,
 * the same database is in `TEST_HOST`, `TEST_PORT`, `TEST_USER` and `TEST_DATABASE`.
 */
export async function createProject(
  files: Files = {},
  options: { postgis?: boolean; env?: TestFolder["env"] } = {},
): Promise<TestProject> {
  const database = await createDatabase(options);
  const { hostname, port, username } = new URL(database.url);
  const folder = createFolder("dbt_project.yml" in files ? files : { "manifest.yml": "name: demo\n", ...files }, {
    DATABASE_URL: database.url,
    TEST_HOST: decodeURIComponent(hostname),
    TEST_PORT: port,
    TEST_USER: username,
    TEST_DATABASE: database.target.database,
    ...options.env,
  });
  const open: TestDatabase["open"] = (more) => database.open({ projectDir: folder.dir, env: folder.env, ...more });
  function spawn(...args: string[]): RunningCommand {
    // A test that watches a command at work needs a second session.
    needServer();
    return folder.spawn(...args);
  }
  return { ...database, ...folder, open, spawn };
}

/** A profiles.yml whose profile `demo` builds in schema `public` of the project's database. */
export const PROFILES_YML = `demo:
  target: dev
  outputs:
    dev:
      type: postgres
      host: "{{ env_var('TEST_HOST') }}"
      port: "{{ env_var('TEST_PORT') | as_number }}"
      user: "{{ env_var('TEST_USER') }}"
      password: ""
      dbname: "{{ env_var('TEST_DATABASE') }}"
      schema: public
      threads: 4
`;

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Connection } from "../database/connection.ts";
import { openDatabase } from "../database/open-database.ts";
import { createInvocation, type Environment } from "../invocation.ts";
import type { Figure } from "./figures.ts";
import { type Command, timeOnce, type Timing } from "./stopwatch.ts";

/** A group of measurements that `npm run bench -- <name>` runs. */
export interface Benchmark {
  readonly name: string;
  run(bench: Bench): Promise<void>;
}

export interface BenchDatabase {
  readonly url: string;
  /** `DATABASE_URL` for tsdbt, and the `PG*` variables for psql, GDAL and dbt's profile. */
  readonly env: Environment;
  query<Row = Record<string, unknown>>(sql: string): Promise<Row[]>;
}

export interface BenchSettings {
  /** Empty at the start, and removed afterwards. */
  readonly dir: string;
  /** Ends in `/`, ready for a database's name. */
  readonly serverUrl: string;
  /** 1 is the size that the goals are stated for. */
  readonly scale: number;
  readonly runs: number;
  readonly withPeers: boolean;
  readonly env: Environment;
  readonly report: (figure: Figure) => void;
}

export interface TimeOptions {
  /** Untimed, before every run. */
  readonly before?: () => unknown;
  readonly runs?: number;
}

/** A peer that takes this long is run once: its noise is small beside the gap. */
const LONG_SECONDS = 20;
const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export class Bench {
  readonly dir: string;
  readonly report: BenchSettings["report"];
  readonly #settings: BenchSettings;

  constructor(settings: BenchSettings) {
    this.dir = settings.dir;
    this.report = settings.report;
    this.#settings = settings;
  }

  scaled(count: number): number {
    return Math.max(1, Math.round(count * this.#settings.scale));
  }

  /** Whether a peer is installed, and wanted. */
  has(program: string): boolean {
    const { withPeers, env } = this.#settings;
    return withPeers && (env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
  }

  /** Writes files under a folder of this benchmark's, and returns that folder. */
  folder(name: string, files: Readonly<Record<string, string | Uint8Array>> = {}): string {
    const root = join(this.dir, name);
    mkdirSync(root, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    return root;
  }

  /** An empty database, in place of any of that name. */
  async database(name: string, { postgis = false } = {}): Promise<BenchDatabase> {
    const { serverUrl } = this.#settings;
    await withSession(`${serverUrl}postgres`, async (admin) => {
      await admin.execute(`drop database if exists ${name} with (force)`);
      await admin.execute(`create database ${name}`);
    });
    const url = serverUrl + name;
    const query = <Row>(sql: string): Promise<Row[]> =>
      withSession(url, async (connection) => (await connection.query<Row>(sql)).rows);
    if (postgis) await query("create extension postgis");
    const { hostname, port, username } = new URL(url);
    const env = {
      DATABASE_URL: url,
      PGHOST: decodeURIComponent(hostname),
      PGPORT: port || "5432",
      PGUSER: username,
      PGDATABASE: name,
    };
    return { url, env, query };
  }

  /** The built command. */
  tsdbt(args: readonly string[], cwd: string, env?: Environment): Command {
    return { program: "node", args: [CLI, ...args], cwd, env };
  }

  /** The median of several whole-process runs. */
  async time(command: Command, { before, runs = this.#settings.runs }: TimeOptions = {}): Promise<Timing> {
    const timings: Timing[] = [];
    while (timings.length < runs && !timings.some(({ seconds }) => seconds > LONG_SECONDS)) {
      await before?.();
      timings.push(await timeOnce(command, this.#settings.env, join(this.dir, "output.log")));
    }
    return timings.sort((a, b) => a.seconds - b.seconds)[Math.floor(timings.length / 2)] as Timing;
  }

  /** Times a peer's command if its program is there. */
  async timePeer(command: Command, options?: TimeOptions): Promise<number | undefined> {
    return this.has(command.program) ? (await this.time(command, options)).seconds : undefined;
  }
}

async function withSession<T>(url: string, work: (connection: Connection) => Promise<T>): Promise<T> {
  const database = openDatabase(
    { server: { url }, threads: 1 },
    createInvocation({ command: "bench", projectDir: "." }),
  );
  return database.withConnection(work).finally(() => database.close());
}

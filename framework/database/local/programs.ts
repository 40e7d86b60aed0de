import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Environment } from "../../invocation.ts";

/** An installation of the Postgres server. */
export interface Programs {
  readonly binDir: string;
  readonly major: number;
  readonly hasPostgis: boolean;
}

export const INSTALL_NATIVE =
  "Install Postgres with PostGIS (Debian or Ubuntu: apt install postgresql-postgis; macOS: brew install postgis)";

/** Where packages put the server's programs, which are seldom on the PATH: a folder, and how its entries are named. */
const USUAL_PLACES: readonly (readonly [string, RegExp])[] = [
  ["/usr/lib/postgresql", /^\d/],
  ["/usr", /^pgsql-/],
  ["/opt/homebrew/opt", /^postgresql/],
  ["/usr/local/opt", /^postgresql/],
  ["/Applications/Postgres.app/Contents/Versions", /^\d/],
];

function inspect(binDir: string): Programs[] {
  const ask = (program: string, flag: string): string =>
    execFileSync(join(binDir, program), [flag], { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim();
  try {
    const major = Number(/\d+/.exec(ask("pg_ctl", "--version"))?.[0]);
    const shareDirs = existsSync(join(binDir, "pg_config"))
      ? [ask("pg_config", "--sharedir")]
      : ["../share", "../share/pgsql", "../share/postgresql"].map((path) => join(binDir, path));
    return [{ binDir, major, hasPostgis: shareDirs.some((dir) => existsSync(join(dir, "extension/postgis.control"))) }];
  } catch {
    // A broken installation is no installation.
    return [];
  }
}

/** The machine's installations, those on the PATH first, then the newest. `TSDBT_PG_BIN` names the only one to use. */
export function findPrograms(env: Environment): Programs[] {
  const usual = USUAL_PLACES.filter(([dir]) => existsSync(dir)).flatMap(([dir, pattern]) =>
    readdirSync(dir)
      .filter((name) => pattern.test(name))
      .sort((a, b) => Number(/\d+/.exec(b)) - Number(/\d+/.exec(a)))
      .map((name) => join(dir, name, "bin")),
  );
  const candidates = env.TSDBT_PG_BIN ? [env.TSDBT_PG_BIN] : [...(env.PATH?.split(delimiter) ?? []), ...usual];
  const binDirs = candidates
    .filter((dir) => existsSync(join(dir, "postgres")) && existsSync(join(dir, "initdb")))
    .map((dir) => dirname(realpathSync(join(dir, "postgres"))));
  return [...new Set(binDirs)].flatMap(inspect);
}

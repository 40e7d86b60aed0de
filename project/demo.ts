// `npm run demo`: runs the root project's pipeline on generated sample data from loopback publishers.
import { spawn, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createInvocation, loadTarget, TsdbtError } from "tsdbt";
import { serveSamples } from "./samples/serve.ts";

const PROJECT_DIR = fileURLToPath(new URL("..", import.meta.url));
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

const RESULT = `select area_name, racks, bike_crashes, severe_bike_crashes, thefts
from {{ ref('community_area_cycling') }} order by bike_crashes desc, area_number`;

const PARCELS = `select county_name, published_records, round(100 * agreement_rate::numeric, 1) as percent_agreeing,
both_differ, stale_days, encroachments, repaired_rows, quarantined_rows
from {{ ref('agg_county_summary') }} order by county_fips`;

const STEPS = [["pipeline"], ["show", "--limit", "10", "--inline", RESULT], ["show", "--inline", PARCELS]];

function say(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Sample data must never reach a real warehouse, so nothing that could choose one is inherited. */
function demoEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(DATABASE_URL$|DBT_)/.test(name));
  const { DEMO_DATABASE_URL: url, DEMO_LOCAL_DIR: localDir = ".tsdbt/demo" } = process.env;
  const env = { ...Object.fromEntries(inherited), TSDBT_LOCAL_DIR: localDir, ...(url && { DATABASE_URL: url }) };
  const { origin, name } = loadTarget(createInvocation({ command: "demo", projectDir: PROJECT_DIR, env }));
  if (origin === "local" || origin === "DATABASE_URL") return env;
  throw new TsdbtError("usage", `The demo would load sample data into the target '${name}' of ${origin}.`, {
    hint: "Make the default target one that names no server, or run the demo in a fresh clone.",
  });
}

async function tsdbt(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  stdio: StdioOptions = "inherit",
): Promise<number> {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: PROJECT_DIR, env, stdio });
  const [code] = (await once(child, "exit")) as [number | null];
  return code ?? 1;
}

async function runDemo(): Promise<number> {
  const base = demoEnvironment();
  const samples = await serveSamples();
  const env = { ...base, ...samples.env };
  // Ctrl-C reaches the running command too. It ends first, and then the database is stopped.
  process.on("SIGINT", () => {});
  say("All data in this demo is generated. It comes from sample publishers on this machine, not from the real ones.");
  try {
    for (const step of STEPS) {
      say(`\n$ tsdbt ${step[0]}`);
      const code = await tsdbt(step, env);
      if (code !== 0) return code;
    }
    const database = env.DATABASE_URL
      ? 'DATABASE_URL="$DEMO_DATABASE_URL"'
      : `DATABASE_URL= TSDBT_LOCAL_DIR=${base.TSDBT_LOCAL_DIR}`;
    say("\nThese figures are generated, and say nothing about Chicago, Philadelphia or Washington. To look around:");
    say(`  ${database} npx tsdbt show --select bike_crashes`);
    say("To see the maps:\n  npx tsdbt serve");
    return 0;
  } finally {
    await samples.close();
    if (!env.DATABASE_URL) await tsdbt(["db", "stop"], env, ["ignore", "ignore", "inherit"]);
  }
}

process.exitCode = await runDemo().catch((error: unknown) => {
  if (!(error instanceof TsdbtError)) throw error;
  process.stderr.write(`${error.message}\n${error.hint ?? ""}\n`);
  return 2;
});

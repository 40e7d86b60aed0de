// `npm run score -- <config.yml> <sales file>`: the valuation model's accuracy on the held-out sales of any file.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { load } from "js-yaml";
import { ROOT } from "../root-project.ts";
import { type Inputs, parseInputs } from "./inputs.ts";
import { MIN_SOLD_PROPERTIES } from "./train.ts";

const STUDY = `select valuer, scope, price_decile as decile, sales,
  round(100 * median_error::numeric, 2) as median_error_pct, round(100 * interval_coverage::numeric, 1) as in_interval_pct,
  round(median_ratio::numeric, 3) as median_ratio, round(cod::numeric, 1) as cod, round(prd::numeric, 3) as prd
from ({{ ratio_study(ref('held_out')) }}) as study
where scope = 'single' or price_decile is null
order by price_decile nulls first, scope, valuer`;

/** A project of its own, in which the file is a source and the root project's code does the rest. */
function writeProject(dir: string, salesFile: string, valuation: Inputs): void {
  const modelCode = JSON.stringify(join(ROOT, "project/valuation/held-out-model.ts"));
  const manifest = {
    name: "score",
    sources: [{ name: "file", schema: "raw", tables: [{ name: "sales", extract: { type: "file", path: salesFile } }] }],
    models: { score: { "+meta": { valuation } } },
  };
  const files = {
    "manifest.yml": JSON.stringify(manifest),
    "models/sales.sql": "select * from {{ source('file', 'sales') }}",
    "models/held_out.ts": `import { defineModel } from "tsdbt";
      import { heldOutModel } from ${modelCode};
      export default defineModel(heldOutModel("sales"));`,
    "tests/enough_sales_to_train_on_and_to_hold_out.sql": "select 1 from {{ ref('held_out') }} having count(*) = 0",
  };
  for (const folder of ["models", "tests"]) mkdirSync(join(dir, folder));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(dir, path), text);
  cpSync(join(ROOT, "macros/philadelphia/ratio_study.sql"), join(dir, "macros/ratio_study.sql"));
}

function score([configFile, salesFile]: readonly string[]): number {
  if (configFile === undefined || salesFile === undefined)
    throw new Error(`Usage: npm run score -- <config.yml> <file of at least ${MIN_SOLD_PROPERTIES} sales>`);
  const typed = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);
  const inputs = parseInputs(load(readFileSync(typed(configFile), "utf8"), { filename: configFile }));
  const cwd = mkdtempSync(join(tmpdir(), "tsdbt-score-"));
  // Nothing that could choose a warehouse or another project is inherited: the database is a throwaway one.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(DATABASE_URL$|TSDBT_LOCAL_DIR$|DBT_)/.test(name)),
  );
  const tsdbt = (...args: string[]): number =>
    spawnSync(process.execPath, [join(ROOT, "dist/cli.js"), ...args], { cwd, env, stdio: "inherit" }).status ?? 1;
  // Ctrl-C reaches the running command too. It ends first, and then the database is removed.
  process.on("SIGINT", () => {});
  try {
    writeProject(cwd, typed(salesFile), inputs);
    return tsdbt("extract") || tsdbt("build") || tsdbt("show", "--limit", "50", "--inline", STUDY);
  } finally {
    tsdbt("db", "stop", "--quiet");
    rmSync(cwd, { recursive: true, force: true });
  }
}

try {
  process.exitCode = score(process.argv.slice(2));
} catch (error) {
  process.stderr.write(`${(error as Error).message}\n`);
  process.exitCode = 2;
}

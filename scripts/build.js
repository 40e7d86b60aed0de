// Bundles the command and the library. Libraries are bundled too: Node loads a few chunks much faster than many files.
import { execSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { createJiti } from "jiti";

// The table of coordinate systems is derived from a development dependency, so only its value is bundled.
const crsTable = {
  name: "crs-table",
  setup: (bundler) =>
    bundler.onLoad({ filter: /crs-table\.ts$/ }, async ({ path }) => {
      const { CRS_TABLE } = await createJiti(import.meta.url).import(path);
      return { contents: `export const CRS_TABLE = ${JSON.stringify(CRS_TABLE)};` };
    }),
};

// zod's other languages would be read at every start, and no message uses them.
const englishOnly = {
  name: "english-only",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

// pg looks at `Response` to tell whether it runs on Cloudflare, which makes Node load its whole HTTP client.
const pgOnNode = {
  name: "pg-on-node",
  setup: (bundler) =>
    bundler.onLoad({ filter: /pg.lib.stream\.js$/ }, ({ path }) => ({
      contents: `let Response;\n${readFileSync(path, "utf8")}`,
    })),
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: {
    cli: "framework/cli/main.ts",
    program: "framework/cli/program.ts",
    "files-worker": "framework/build/artifacts/files-worker.ts",
    "pglite-worker": "framework/database/local/pglite-worker.ts",
    "swap-folders": "framework/cli/swap-folders.ts",
    index: "framework/index.ts",
    publishers: "framework/testing/publishers/index.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  // Less text to scan at start-up. Names and line breaks stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  platform: "node",
  target: "node20",
  // These find their WebAssembly or helper files beside themselves.
  external: ["@bokuweb/zstd-wasm", "@electric-sql/*", "libpg-query", "jiti", "pg-native"],
  banner: {
    js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
  },
  plugins: [englishOnly, pgOnNode, crsTable],
  logLevel: "warning",
});
if (!process.argv.includes("--no-types")) execSync("npx tsc --project tsconfig.types.json", { stdio: "inherit" });

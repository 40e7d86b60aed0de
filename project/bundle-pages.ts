// `npm run web`: bundles each folder of project/web that has an index.html into project/web/dist/<folder>.
import { copyFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const WEB = fileURLToPath(new URL("web", import.meta.url));
const MAPLIBRE = fileURLToPath(new URL("../node_modules/maplibre-gl", import.meta.url));

const [outDir = join(WEB, "dist")] = process.argv.slice(2);

for (const page of readdirSync(WEB).filter((name) => existsSync(join(WEB, name, "index.html")))) {
  const [from, to] = [join(WEB, page), join(outDir, page)];
  await build({
    entryPoints: { main: join(from, "main.ts"), style: join(from, "style.css") },
    outdir: to,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    logLevel: "warning",
  });
  copyFileSync(join(from, "index.html"), join(to, "index.html"));
  // Some hosts do not know `.mjs` for a script.
  copyFileSync(join(MAPLIBRE, "dist/maplibre-gl-worker.mjs"), join(to, "map-worker.js"));
  copyFileSync(join(MAPLIBRE, "LICENSE.txt"), join(to, "maplibre-license.txt"));
}

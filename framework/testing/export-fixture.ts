import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { VectorTile } from "@mapbox/vector-tile";
import { PbfReader } from "pbf";
import { PMTiles } from "pmtiles";
import { expect } from "vitest";
import { createProject, type TestProject } from "./test-project.ts";

const PYTHON = process.env.PYARROW_PYTHON ?? "python3";

function lacks(program: string, ...args: string[]): boolean {
  return !process.env.CI && spawnSync(program, args).status !== 0;
}

export const lacksGdal = (): boolean => lacks("sh", "-c", "command -v ogr2ogr");
export const lacksPyarrow = (): boolean => lacks(PYTHON, "-c", "import pyarrow.parquet");

/** The exports, by name. One without a model reads `things`. */
export type Exports = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

export function manifestWith(exports: Exports): string {
  const entries = Object.entries(exports).map(
    ([name, keys]) => `  - ${JSON.stringify({ name, model: "things", ...keys })}\n`,
  );
  return `name: demo\nexports:\n${entries.join("")}`;
}

/** A project whose model `things` stands as a table of this query's rows. */
export async function projectWith(sql: string, exports: Exports): Promise<TestProject> {
  const files = {
    "manifest.yml": manifestWith(exports),
    "models/things.sql": `{{ config(materialized='table') }}\n${sql}`,
  };
  const project = await createProject(files, { postgis: true });
  await project.query(`create table things as ${sql}`);
  return project;
}

/** Runs `tsdbt export`, which must succeed, and gives its output. */
export async function runExport(project: TestProject, ...args: string[]): Promise<string> {
  const { code, output } = await project.runInProcess("export", ...args);
  expect(code, output).toBe(0);
  return output;
}

export function runReader(project: TestProject, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: project.dir, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

/** Has GDAL read a file into a new table, whose shapes are `geom`. */
export async function loadWithGdal(
  project: TestProject,
  path: string,
  table: string,
  ...args: string[]
): Promise<void> {
  const options = ["GEOMETRY_NAME=geom", "SPATIAL_INDEX=NONE", "CREATE_SCHEMA=OFF", "DROP_TABLE=OFF", "LAUNDER=NO"];
  const creation = [...options.flatMap((option) => ["-lco", option]), "-nln", table, "-nlt", "GEOMETRY"];
  await project.query(runReader(project, "ogr2ogr", "-f", "PGDump", "/vsistdout/", path, ...creation, ...args));
}

const READ_PARQUET = `
import json, sys, pyarrow.parquet as pq
file = pq.ParquetFile(sys.argv[1])
def plain(value):
    if isinstance(value, list): return [plain(item) for item in value]
    if isinstance(value, bytes): return value.hex()
    return None if value is None else str(value)
table = file.read()
print(json.dumps({
    "types": {field.name: str(field.type) for field in table.schema},
    "rows": [{name: plain(value) for name, value in row.items()} for row in table.to_pylist()],
    "geo": json.loads((file.metadata.metadata or {}).get(b"geo", "null")),
    "codecs": [file.metadata.row_group(group).column(0).compression for group in range(file.num_row_groups)],
}))`;

export interface ParquetContents {
  readonly types: Record<string, string>;
  /** Values as Python prints them, and bytes in hex. */
  readonly rows: Record<string, unknown>[];
  readonly geo: unknown;
  /** One for each row group. */
  readonly codecs: string[];
}

export function readWithPyarrow(project: TestProject, path: string): ParquetContents {
  return JSON.parse(runReader(project, PYTHON, "-c", READ_PARQUET, path)) as ParquetContents;
}

/** The bytes of each tile in a folder, by `z/x/y`. */
export function readTileFolder(project: TestProject, path: string): Map<string, Buffer> {
  const dir = join(project.dir, path);
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".pbf"));
  return new Map(files.sort().map((file) => [file.slice(0, -".pbf".length), readFileSync(join(dir, file))]));
}

export function openPmTiles(project: TestProject, path: string): PMTiles {
  const bytes = new Uint8Array(readFileSync(join(project.dir, path)));
  return new PMTiles({
    getKey: () => path,
    getBytes: (offset, length) => Promise.resolve({ data: bytes.slice(offset, offset + length).buffer }),
  });
}

export interface TileFeature {
  readonly address: string;
  readonly layer: string;
  readonly properties: Record<string, unknown>;
  /** GeoJSON, in degrees. */
  readonly geometry: { readonly type: string };
}

/** Every feature of the tiles at one zoom. */
export function featuresAt(tiles: ReadonlyMap<string, Uint8Array>, zoom: number): TileFeature[] {
  return [...tiles].flatMap(([address, bytes]) => {
    const [z, x, y] = address.split("/").map(Number) as [number, number, number];
    if (z !== zoom) return [];
    return Object.values(new VectorTile(new PbfReader(bytes)).layers).flatMap((layer) =>
      Array.from({ length: layer.length }, (_, index) => {
        const { properties, geometry } = layer.feature(index).toGeoJSON(x, y, z);
        return { address, layer: layer.name, properties: { ...properties }, geometry };
      }),
    );
  });
}

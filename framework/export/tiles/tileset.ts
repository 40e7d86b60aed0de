import { setImmediate as nextTurn } from "node:timers/promises";
import { TsdbtError } from "../../errors/error.ts";
import type { ExportJob, Written } from "../job.ts";
import { Bytes } from "../output/bytes.ts";
import { withSpool } from "../output/spool.ts";
import type { Column } from "../read/columns.ts";
import { readRows } from "../read/copy.ts";
import { cutAtAntimeridian, simpleShapeOf, WGS84 } from "../read/shapes.ts";
import { fitColumns } from "../read/survey.ts";
import { type Box, isEmpty, readShape, wkbOf } from "../read/wkb.ts";
import { TileEncoder } from "./encode.ts";
import { FeatureStore, MERCATOR_LATITUDE } from "./features.ts";
import { fieldTypeOf, propertySql, propertyWriter, tileMisfit } from "./properties.ts";
import { cutTiles, type Tile } from "./pyramid.ts";

const MAX_TILES = 5_000_000;
const TURN_MS = 50;
const SPOOL_MB = 64;

/** What TileJSON and a PMTiles archive both say of their tiles. */
export interface TilesetMetadata {
  readonly name: string;
  readonly description: string;
  readonly minzoom: number;
  readonly maxzoom: number;
  readonly bounds: Box;
  readonly center: readonly [number, number, number];
  readonly vector_layers: readonly object[];
}

export interface Tileset extends Written {
  readonly metadata: TilesetMetadata;
}

interface ZoomTally {
  tiles: number;
  thinnedTiles: number;
  shown: number;
  largestBytes: number;
}

const count = (number: number): string => number.toLocaleString("en-US");

function metadataOf({ node }: ExportJob, columns: readonly Column[], [west, south, east, north]: Box): TilesetMetadata {
  const { layer, minzoom, maxzoom } = node.settings;
  const clamp = (latitude: number): number => Math.max(-MERCATOR_LATITUDE, Math.min(MERCATOR_LATITUDE, latitude));
  if (west > east) [south, north] = [-90, 90];
  if (west > east || west < -180 || east > 180) [west, east] = [-180, 180];
  const bounds: Box = [west, clamp(south), east, clamp(north)];
  const fittingZoom = Math.floor(Math.log2(360 / Math.max(east - west, north - south)));
  const fields = Object.fromEntries(columns.map((column) => [column.name, fieldTypeOf(column)]));
  return {
    name: node.name,
    description: node.description,
    minzoom,
    maxzoom,
    bounds,
    center: [(west + east) / 2, (bounds[1] + bounds[3]) / 2, Math.max(minzoom, Math.min(maxzoom, fittingZoom))],
    vector_layers: [{ id: layer, fields, minzoom, maxzoom }],
  };
}

function zoomNotes(z: number, tally: ZoomTally, present: number, maxTileKb: number): string[] {
  const { tiles, thinnedTiles, shown, largestBytes } = tally;
  const notes: string[] = [];
  if (thinnedTiles > 0) {
    const percent = Math.floor((shown / present) * 1000) / 10;
    notes.push(
      `Zoom ${z} keeps ${count(shown)} of ${count(present)} features (${percent}%): ${count(thinnedTiles)} of ${count(tiles)} tiles thinned to ${maxTileKb} kB.`,
    );
  }
  if (largestBytes > maxTileKb * 1000) {
    notes.push(
      `Zoom ${z} has a tile of ${count(Math.ceil(largestBytes / 1000))} kB. Raise maxzoom, or list fewer columns.`,
    );
  }
  return notes;
}

function refuseTooMany({ node }: ExportJob, tiles: number): void {
  if (tiles <= MAX_TILES) return;
  throw new TsdbtError(
    "data",
    `Zoom ${node.settings.maxzoom} takes more than ${count(MAX_TILES)} tiles for these shapes.`,
    {
      location: node.locate(["maxzoom"]),
      hint: "Lower maxzoom: each zoom has four times the tiles, and maps enlarge the top one.",
    },
  );
}

function shapeSql(column: Column): string {
  const [placed, cut] = [simpleShapeOf(column, WGS84), cutAtAntimeridian(column, "placed")];
  if (cut === "placed") return wkbOf(placed);
  // `offset 0` keeps the reprojection from running once for each use.
  return `(select ${wkbOf(cut)} from (select ${placed} as placed offset 0) as step)`;
}

/** Reads the export's features and hands each of their tiles to `keep`. */
export function makeTileset(job: ExportJob, keep: (tile: Tile) => void): Promise<Tileset> {
  const { settings } = job.node;
  return withSpool(job.draft, SPOOL_MB, async (spool) => {
    const { columns, notes } = await fitColumns(job, tileMisfit);
    const store = new FeatureStore(spool);
    const properties = new Bytes();
    const writeProperties = propertyWriter(columns);
    const values = [...columns.map(propertySql), shapeSql(job.shape as Column)];
    let shapeless = 0;
    const rows = await readRows(job, values, (row) => {
      const shape =
        row.lengths[columns.length] === -1 ? undefined : readShape(row.data, row.starts[columns.length] as number);
      if (shape === undefined || isEmpty(shape)) {
        shapeless++;
        return;
      }
      writeProperties(row, properties);
      store.add(row.data, shape, properties);
    });
    if (shapeless > 0) notes.push(`Rows without a shape, which are in no tile: ${count(shapeless)}.`);
    refuseTooMany(job, store.largestArea * 4 ** settings.maxzoom);

    const tallies: ZoomTally[] = [];
    let tiles = 0;
    let turnMs = performance.now();
    for (const tile of cutTiles(
      store,
      new TileEncoder(
        settings.layer,
        columns.map(({ name }) => name),
      ),
      settings,
    )) {
      keep(tile);
      const tally = (tallies[tile.z] ??= { tiles: 0, thinnedTiles: 0, shown: 0, largestBytes: 0 });
      tally.tiles++;
      tally.thinnedTiles += tile.isThinned ? 1 : 0;
      tally.shown += tile.newlyShown;
      tally.largestBytes = Math.max(tally.largestBytes, tile.bytes.length);
      refuseTooMany(job, ++tiles);
      if (performance.now() - turnMs < TURN_MS) continue;
      // Ctrl-C and the progress display need a turn of the event loop.
      await nextTurn(undefined, { signal: job.signal });
      turnMs = performance.now();
    }
    notes.push(...tallies.flatMap((tally, z) => zoomNotes(z, tally, spool.count, settings.maxTileKb)));
    const detail = `${count(tiles)} ${tiles === 1 ? "tile" : "tiles"}`;
    return { rows, detail, notes, metadata: metadataOf(job, columns, store.bounds) };
  });
}

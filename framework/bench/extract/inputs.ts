// Generated inputs. The peers' own tools convert them to the binary formats, so that neither side reads our writing.
import { writeFile } from "node:fs/promises";

const LOTS_PER_ROW = 2000;
const LOT_DEGREES = 0.0004;
const CORNERS = 12;
const USES = ["Single family", "Two-flat", "Vacant land", "Shops, with flats above", "Café"];
const LINES_PER_WRITE = 1000;

/** Twelve corners around the lot's centre, with seven decimals, anticlockwise and not closed. */
export function cornersOf(lot: number): (readonly [string, string])[] {
  const x = -88 + (lot % LOTS_PER_ROW) * LOT_DEGREES;
  const y = 41.5 + Math.floor(lot / LOTS_PER_ROW) * LOT_DEGREES;
  return Array.from({ length: CORNERS }, (_, corner) => {
    const angle = (corner / CORNERS) * 2 * Math.PI;
    const radius = LOT_DEGREES * (0.3 + ((lot * 31 + corner * 17) % 19) / 100);
    return [(x + radius * Math.cos(angle)).toFixed(7), (y + radius * Math.sin(angle)).toFixed(7)];
  });
}

export function attributesOf(lot: number): Record<string, string | number> {
  return {
    id: lot + 1,
    pin: String(lot * 7919).padStart(14, "0"),
    address: `${(lot % 9000) + 100} N Generated St`,
    land_use: USES[lot % 50 < USES.length ? lot % 50 : 0]!,
    value: 50_000 + ((lot * 104_729) % 900_000),
    acres: (((lot * 613) % 5000) + 1) / 1000,
  };
}

function* lines(count: number, lineOf: (index: number) => string): Generator<string> {
  for (let start = 0; start < count; start += LINES_PER_WRITE) {
    yield Array.from({ length: Math.min(LINES_PER_WRITE, count - start) }, (_, n) => `${lineOf(start + n)}\n`).join("");
  }
}

export async function writeParcelsGeoJson(path: string, count: number): Promise<void> {
  const featureOf = (lot: number): string => {
    const corners = cornersOf(lot);
    const ring = [...corners, corners[0]!].map((corner) => `[${corner.join()}]`).join();
    const geometry = `{"type":"Polygon","coordinates":[[${ring}]]}`;
    return `${lot > 0 ? "," : ""}{"type":"Feature","properties":${JSON.stringify(attributesOf(lot))},"geometry":${geometry}}`;
  };
  await writeFile(path, '{"type":"FeatureCollection","features":[\n');
  await writeFile(path, lines(count, featureOf), { flag: "a" });
  await writeFile(path, "]}\n", { flag: "a" });
}

export const CSV_COLUMNS = Object.keys(attributesOf(0));

export async function writeParcelsCsv(path: string, count: number): Promise<void> {
  const quote = (value: string | number): string => (String(value).includes(",") ? `"${value}"` : String(value));
  await writeFile(path, `${CSV_COLUMNS.join()}\n`);
  await writeFile(
    path,
    lines(count, (lot) => Object.values(attributesOf(lot)).map(quote).join()),
    { flag: "a" },
  );
}

/** Streets in osmium's text format, OPL. */
export async function writeStreetsOpl(path: string, count: number): Promise<void> {
  const nodesOf = (way: number): string =>
    cornersOf(way)
      .map(([x, y], corner) => `n${way * CORNERS + corner + 1} x${x} y${y}`)
      .join("\n");
  const wayOf = (way: number): string => {
    const refs = Array.from({ length: CORNERS }, (_, corner) => `n${way * CORNERS + corner + 1}`);
    return `w${way + 1} Thighway=residential,name=Generated%20%${way % 5000},surface=asphalt N${refs.join()}`;
  };
  await writeFile(path, lines(count, nodesOf));
  await writeFile(path, lines(count, wayOf), { flag: "a" });
}

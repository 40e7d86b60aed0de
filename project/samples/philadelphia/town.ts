// A generated grid of row houses. Each property follows from its index alone, so any number can be served.
import { Random } from "../random.ts";

export type Point = [east: number, north: number];

export interface SampleProperty {
  readonly id: string;
  readonly address: string;
  readonly unit: string;
  readonly zip: number;
  readonly category: readonly [code: number, name: string];
  /** In EPSG:2272, whose unit is the foot. */
  readonly corner: Point;
  readonly frontage: number;
  readonly depth: number;
  readonly livableArea: number;
  readonly stories: number;
  readonly yearBuilt: number;
  /** From 1, new, to 7, a shell. */
  readonly condition: number;
  readonly hasCentralAir: boolean;
  /** What it is really worth, which no file says. */
  readonly worth: number;
  readonly cityValue: number;
  readonly sale: { readonly date: string; readonly price: number; readonly deed: number };
  readonly isLocated: boolean;
}

export const LAST_SALE_YEAR = 2025;
const LOTS_IN_ROW = 20;
const [FRONTAGE, DEPTH, STREET] = [20, 85, 45];
const ORIGIN: Point = [2_680_000, 232_000];
const TREES = [
  "ALDER",
  "BIRCH",
  "CEDAR",
  "DOGWOOD",
  "ELDER",
  "FIR",
  "GINKGO",
  "HAZEL",
  "IRONWOOD",
  "JUNIPER",
  "KATSURA",
];
const KINDS = ["ST", "AVE", "LN"];

/** Nearly normal, with a deviation of one. */
function noise(random: Random): number {
  return 2 * (random.fraction() + random.fraction() + random.fraction() - 1.5);
}

function categoryOf(share: number): SampleProperty["category"] {
  if (share < 0.88) return [1, "SINGLE FAMILY"];
  if (share < 0.97) return [2, "MULTI FAMILY"];
  return share < 0.985 ? [4, "COMMERCIAL"] : [6, "VACANT LAND"];
}

function streetName(street: number): string {
  const round = Math.floor(street / TREES.length);
  return `SAMPLE ${TREES[street % TREES.length]}${round >= KINDS.length ? ` ${round}` : ""} ${KINDS[round % KINDS.length]}`;
}

/** A fifth sold in the last five years. Some prices are nominal or those of a bundle, and some dates impossible. */
function saleOf(index: number, worth: number, random: Random): SampleProperty["sale"] {
  if (index % 400 < 4) return { date: `${LAST_SALE_YEAR}-03-14`, price: 4_321_000, deed: 1 + Math.floor(index / 400) };
  const yearsAgo = random.fraction() * 25;
  const date = new Date(Date.UTC(LAST_SALE_YEAR, 11, 31 - yearsAgo * 365)).toISOString().slice(0, 10);
  const price = Math.round((worth * Math.exp(0.12 * noise(random) - 0.04 * yearsAgo)) / 500) * 500;
  const deed = 50_000_000 + index;
  if (index % 97 === 5) return { date: `2071${date.slice(4, 8)}01`, price: 20_000, deed };
  return { date, price: random.chance(0.12) ? 1 : price, deed };
}

export function propertyAt(index: number, count: number): SampleProperty {
  const random = new Random(Math.imul(index + 1, 0x2c1b3c6d));
  const [lot, side, block] = [
    index % LOTS_IN_ROW,
    Math.floor(index / LOTS_IN_ROW) % 2,
    Math.floor(index / LOTS_IN_ROW / 2),
  ];
  const across = Math.ceil(Math.sqrt(count / LOTS_IN_ROW / 2 / 1.5));
  const [column, street] = [block % across, Math.floor(block / across)];
  const east = column * (LOTS_IN_ROW * FRONTAGE + STREET) + lot * FRONTAGE;
  const north = street * (2 * DEPTH + STREET + 8) + side * (DEPTH + STREET);

  const builder = new Random(Math.imul(block + 1, 0x297a2d39));
  const stories = builder.integer(2, 3);
  const category = categoryOf(random.fraction());
  const isVacant = category[0] === 6;
  const livableArea = isVacant ? 0 : Math.round(stories * builder.integer(520, 680) * Math.exp(0.13 * noise(random)));
  const condition = random.pick([2, 3, 3, 4, 4, 4, 4, 5]);
  const hasCentralAir = random.chance(condition < 4 ? 0.8 : 0.3);
  const place = 0.45 * Math.sin(east / 900 + 0.6) * Math.cos(north / 1100) + 0.25 * Math.sin((east + north) / 1500);
  const building = isVacant
    ? 0.15
    : (livableArea / 1400) ** 0.7 * Math.exp(0.11 * (4 - condition) + 0.06 * +hasCentralAir);
  // Repairs count for most where prices are low, which no sum of separate effects can express.
  const worth = 250_000 * building * Math.exp(place + (place < 0 ? 0.14 * (4 - condition) : 0) + 0.05 * noise(builder));
  return {
    id: String(11_000_000 + index * 100).padStart(9, "0"),
    address: `${(column + 1) * 100 + 2 * lot + side} ${streetName(street)}`,
    unit: index % 150 === 77 ? "2F" : "",
    zip: 19101 + (Math.floor(column / 12) % 7) * 7 + (Math.floor(street / 20) % 7),
    category,
    corner: [ORIGIN[0] + east, ORIGIN[1] + north],
    frontage: FRONTAGE,
    depth: DEPTH,
    livableArea,
    stories,
    yearBuilt: builder.integer(1900, 1960),
    condition,
    hasCentralAir,
    worth,
    // The sample assessor lags where prices are high.
    cityValue: Math.round((worth * Math.exp(0.13 * noise(random) - 0.3 * place - 0.06)) / 100) * 100,
    sale: saleOf(index, worth, random),
    isLocated: index % 500 !== 321,
  };
}

// What the county and the state each publish about a lot, before either gives the fields its own names.
import { Random } from "../random.ts";
import { faultAt, lotAt, LOTS_PER_NEIGHBOURHOOD, ringOf, squareFeet } from "./lots.ts";
import type { Fault, Outline, Place, Ring } from "./lots.ts";

export interface LandUse {
  readonly county: number;
  readonly state: number;
  readonly label: string;
}

export const LAND_USES: readonly [LandUse, ...LandUse[]] = [
  { county: 1101, state: 11, label: "Single family" },
  { county: 1202, state: 12, label: "Duplex" },
  { county: 1305, state: 13, label: "Apartments" },
  { county: 5410, state: 54, label: "Grocery" },
  { county: 9100, state: 91, label: "Vacant" },
];
/** The state's rows drop this county code, and take a code that is not in the state's own domain. */
export const UNKNOWN_USE: LandUse = { county: 9999, state: 90, label: "Unclassified" };

const STREETS = ["Sample St", "Example Ave", "Fiction Way", "Invented Pl", "Madeup Rd", "Pretend Ln"] as const;
const BAD_ZIPS = ["00000", "0000", "599223"] as const;

export interface Row {
  /** Ten for each lot, so that its stacked units have numbers of their own. */
  readonly parcelNumber: number | null;
  readonly address: string;
  readonly unit: string | null;
  readonly isStacked: boolean;
  readonly isRetired: boolean;
  /** In place of the county's own ZIP code. */
  readonly oddZip: string | null;
  readonly use: LandUse;
  readonly landValue: number;
  readonly buildingValue: number;
  readonly acres: number;
  readonly ring: Ring | null;
}

type Side = "county" | "state";
/** How one row departs from its lot. */
type Change = (row: Row) => Partial<Row> & { readonly outline?: Outline | null };

const same: Change = () => ({});
const half =
  (outline: Outline, unit: string | null): Change =>
  (row) => ({ outline, unit, landValue: row.landValue / 2, buildingValue: row.buildingValue / 2 });
const upstairs =
  (floor: number): Change =>
  (row) => ({ parcelNumber: Number(row.parcelNumber) + floor, unit: `${floor}01`, isStacked: true });
const both = (...rows: Change[]): Record<Side, Change[]> => ({ county: rows, state: rows });

/** The rows that a fault leaves on each side. A side that is not named has the one sound row. */
const PLANTED: Readonly<Record<Fault, Partial<Record<Side, readonly Change[]>>>> = {
  bow_tie: { county: [() => ({ outline: "bow_tie" })] },
  missing_id: both(() => ({ parcelNumber: null })),
  missing_shape: { county: [() => ({ outline: null })] },
  collapsed: { county: [() => ({ outline: "collapsed" })] },
  stacked: both(same, upstairs(1), upstairs(2)),
  split: {
    county: [half("front_half", null), half("back_half", null)],
    state: [half("front_half", "FRONT"), half("back_half", "REAR")],
  },
  units: {
    county: [half("front_half", "A"), half("back_half", "B")],
    state: [half("front_half", "SAMPLE CONDO"), half("back_half", "SAMPLE CONDO")],
  },
  encroaching: both(() => ({ outline: "encroaching" })),
  readdressed: { state: [({ address }) => ({ address: address.replace(/^\d+/, "1") })] },
  changed_use: { state: [({ use }) => ({ use: LAND_USES.find((other) => other !== use) })] },
  unknown_use: both(() => ({ use: UNKNOWN_USE })),
  other_case: { state: [({ address }) => ({ address: ` ${address.toLowerCase()} ` })] },
  revalued: { state: [({ landValue }) => ({ landValue: landValue - 10_000 })] },
  county_only: { state: [] },
  state_only: { county: [] },
  sliver: { county: [() => ({ outline: "sliver" })], state: [] },
  bad_zip: both(({ parcelNumber }) => ({ oddZip: new Random(Number(parcelNumber)).pick(BAD_ZIPS) })),
  bad_acres: { county: [() => ({ acres: 5 })] },
  retired: { county: [() => ({ isRetired: true })] },
};

/** Every neighbourhood has the same rows, so the nth row of a county of any size is found without listing them. */
function neighbourhoodRows(side: Side): { slot: number; change: Change }[] {
  return Array.from({ length: LOTS_PER_NEIGHBOURHOOD }, (_, slot) => {
    const fault = faultAt(slot);
    return ((fault && PLANTED[fault][side]) ?? [same]).map((change) => ({ slot, change }));
  }).flat();
}

const ROWS = { county: neighbourhoodRows("county"), state: neighbourhoodRows("state") };

export function rowCount(place: Place, side: Side): number {
  return place.neighbourhoods * ROWS[side].length;
}

export function parcelNumberOf(lot: number): number {
  return 10 * (lot + 1);
}

export function rowAt(place: Place, side: Side, index: number): Row {
  const rows = ROWS[side];
  const { slot, change } = rows[index % rows.length] ?? { slot: 0, change: same };
  const lot = lotAt(Math.floor(index / rows.length), slot);
  const random = new Random(lot);
  const sound: Row = {
    parcelNumber: parcelNumberOf(lot),
    address: `${100 + (lot % 9000)} ${random.pick(STREETS)}`,
    unit: null,
    isStacked: false,
    isRetired: false,
    oddZip: null,
    use: random.chance(0.7) ? LAND_USES[0] : random.pick(LAND_USES),
    landValue: 1000 * random.integer(80, 600),
    buildingValue: 1000 * random.integer(100, 900),
    acres: 0,
    ring: null,
  };
  const changed = change(sound);
  const { outline = "whole" } = changed;
  const ring = outline && ringOf(place, lot, outline);
  // A bow-tie's two loops cancel out, but together they cover half of the lot.
  const area = outline === "bow_tie" ? squareFeet(ringOf(place, lot, "whole")) / 2 : squareFeet(ring ?? []);
  return Object.assign(sound, { acres: Math.round(area / 0.4356) / 1e5, ring }, changed);
}

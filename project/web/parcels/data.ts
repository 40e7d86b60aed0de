import type { Bounds } from "../shared/map.ts";
import { loadJson } from "../shared/page.ts";

interface OfCounty {
  /** Null for a check on the whole state. */
  readonly county_fips: string | null;
  readonly county_name: string;
}

export interface County extends OfCounty {
  readonly county_fips: string;
  readonly published_records: number;
  readonly quarantined_rows: number;
  readonly repaired_rows: number;
  readonly parcels_in_both: number;
  readonly both_match: number;
  readonly both_differ: number;
  readonly ours_only: number;
  readonly theirs_only: number;
  readonly theirs_unidentified: number;
  readonly agreement_rate: number | null;
  readonly encroachments: number;
  readonly county_published_on: string | null;
  readonly state_file_date: string | null;
  readonly stale_days: number | null;
  readonly is_sample: boolean;
  readonly west: number | null;
  readonly south: number | null;
  readonly east: number | null;
  readonly north: number | null;
}

export interface Check extends OfCounty {
  readonly check_group: string;
  readonly check_name: string;
  readonly label: string;
  readonly flagged: number;
  readonly rate: number | null;
}

export interface FieldAgreement extends OfCounty {
  readonly field_name: string;
  readonly label: string;
  readonly comparison: "compared" | "drift" | "incomparable";
  readonly meaning: string | null;
  readonly agree: number;
  readonly disagree: number;
  readonly drift: number;
  readonly ours_absent: number;
  readonly theirs_absent: number;
}

export interface FindingCount extends OfCounty {
  readonly finding_kind: string;
  readonly label: string;
  readonly findings: number;
  readonly mapped: number;
}

/** A feature of the tiles, where a null is left out. */
export interface Finding {
  readonly finding_id: string;
  readonly finding_kind: string;
  readonly county_name?: string;
  readonly parcel_uid?: string;
  readonly address?: string;
  readonly detail?: string;
  readonly area_sqft?: number;
  readonly geom_source: "county" | "state";
}

export interface Figures {
  readonly counties: readonly County[];
  readonly checks: readonly Check[];
  readonly fields: readonly FieldAgreement[];
  readonly counts: readonly FindingCount[];
}

export async function loadFigures(): Promise<Figures> {
  const [counties, checks, fields, counts] = await Promise.all([
    loadJson<County[]>("data/parcel_summary.json"),
    loadJson<Check[]>("data/parcel_scorecard.json"),
    loadJson<FieldAgreement[]>("data/parcel_field_agreement.json"),
    loadJson<FindingCount[]>("data/parcel_finding_counts.json"),
  ]);
  return { counties: counties.toSorted((a, b) => a.county_name.localeCompare(b.county_name)), checks, fields, counts };
}

/** One county's figures with the statewide checks, or for "" all of them. */
export function figuresOf({ counties, checks, fields, counts }: Figures, fips: string): Figures {
  const isChosen = (row: OfCounty): boolean => fips === "" || row.county_fips === fips;
  return {
    counties: counties.filter(isChosen),
    checks: checks.filter((row) => isChosen(row) || row.county_fips === null),
    fields: fields.filter(isChosen),
    counts: counts.filter(isChosen),
  };
}

/** Nothing if none of them has a shape. */
export function boundsOf(counties: readonly County[]): Bounds | undefined {
  const edges = (side: "west" | "south" | "east" | "north"): number[] => counties.flatMap((it) => it[side] ?? []);
  if (edges("west").length === 0) return undefined;
  return [
    Math.min(...edges("west")),
    Math.min(...edges("south")),
    Math.max(...edges("east")),
    Math.max(...edges("north")),
  ];
}

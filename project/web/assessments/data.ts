import { loadJson } from "../shared/page.ts";

export interface Summary {
  readonly properties: number;
  readonly valued: number;
  readonly median_value: number | null;
  readonly median_tax_year_value: number | null;
  readonly median_change: number | null;
  readonly value_breaks: readonly number[] | null;
  readonly tax_year: number | null;
  readonly valued_on: string | null;
  readonly is_sample: boolean;
  readonly west: number | null;
  readonly south: number;
  readonly east: number;
  readonly north: number;
}

export interface Bin {
  readonly lower_bound: number;
  readonly upper_bound: number;
  readonly property_count: number;
}

export interface StudyRow {
  readonly scope: string;
  readonly valuer: "model" | "official";
  readonly price_decile: number | null;
  readonly sales: number;
  readonly lowest_price: number;
  readonly highest_price: number;
  readonly median_ratio: number;
  readonly cod: number;
  readonly prd: number;
  readonly median_error: number;
  readonly interval_coverage: number | null;
}

export interface Figures {
  readonly summary: Summary;
  readonly modelBins: readonly Bin[];
  readonly cityBins: readonly (Bin & { readonly tax_year: number })[];
  /** Of the sales of single properties. */
  readonly study: readonly StudyRow[];
}

export interface Details {
  /** The property's id. */
  readonly key: string;
  readonly address: string;
  readonly category: string | null;
  readonly livable_area: number | null;
  readonly year_built: number | null;
  readonly sale_date: string | null;
  readonly sale_price: number | null;
  readonly value: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly unvalued_reason: string | null;
  readonly change: number | null;
  readonly history: readonly (readonly [taxYear: number, value: number])[] | null;
  readonly centre: { readonly coordinates: [number, number] } | null;
}

export async function loadFigures(): Promise<Figures> {
  const [[summary], modelBins, cityBins, study] = await Promise.all([
    loadJson<[Summary]>("configs/assessment_summary.json"),
    loadJson<Figures["modelBins"]>("configs/current_assessment_bins.json"),
    loadJson<Figures["cityBins"]>("configs/tax_year_assessment_bins.json"),
    loadJson<StudyRow[]>("configs/assessment_ratio_study.json"),
  ]);
  return { summary, modelBins, cityBins, study: study.filter((row) => row.scope === "single") };
}

import type { ModelContext } from "tsdbt";
import type { Inputs } from "./inputs.ts";
import type { Property, Sale } from "./property.ts";

export type Reader = Pick<ModelContext, "query" | "batches">;

export interface RecordedSale extends Sale {
  /** The price is that of several properties together. */
  readonly isBundled: boolean;
  readonly isChosen: boolean;
  readonly officialValue: number | null;
}

export interface PropertyRecord extends Property {
  readonly unvaluedReason: string | null;
}

const PROPERTY = "id, longitude, latitude, numbers, categories";

/** One sale recorded far ahead of the others must not carry the valuation date with it. */
const LATEST_SHARE = 0.998;

export function dateOf(day: number): string {
  return new Date(day * 86_400_000).toISOString().slice(0, 10);
}

/** The input relation, read as the config says. */
export class Records {
  readonly #reader: Reader;
  readonly #inputs: Inputs;
  readonly #with: string;

  constructor(reader: Reader, relation: string, inputs: Inputs) {
    const number = (expression: string): string => `nullif((${expression})::float8, 'NaN')`;
    const numbers = [...inputs.traits, ...inputs.numbers].map(number);
    const categories = inputs.categories.map((expression) => `nullif(trim((${expression})::text), '')`);
    this.#reader = reader;
    this.#inputs = inputs;
    this.#with = `
      with records as not materialized (
        select
          (${inputs.id})::text as id,
          ${number(inputs.longitude)} as longitude,
          ${number(inputs.latitude)} as latitude,
          to_json(array[${numbers.join(", ")}]::float8[]) as numbers,
          to_json(array[${categories.join(", ")}]::text[]) as categories,
          ${number(inputs.price)} as price,
          (${inputs.date})::date - date '1970-01-01' as day,
          (${inputs.as_of})::date - date '1970-01-01' as today,
          (${inputs.deed})::text as deed,
          ${number(inputs.official_value)} as official_value,
          coalesce(${"where" in inputs.hold_out ? inputs.hold_out.where : "null"}, false) as is_chosen,
          coalesce((${inputs.unvalued_reason})::text, case
            when (abs(${number(inputs.longitude)}) <= 180 and abs(${number(inputs.latitude)}) <= 90) is not true
            then 'no_location'
          end) as unvalued_reason
        from ${relation}
      ),
      possible_sales as (
        select * from records where id is not null and price >= ${inputs.min_price} and day <= today
      )`;
  }

  /** The day of the latest sales, if there are any. */
  async valuationDay(): Promise<number | undefined> {
    const [row] = await this.#reader.query<{ day: number | null }>(`${this.#with}
      select percentile_disc(${LATEST_SHARE}) within group (order by day) as day
      from possible_sales where unvalued_reason is null`);
    return row?.day ?? undefined;
  }

  /** The sales of the years up to then, without nominal prices or impossible dates, in an order that never varies. */
  async sales(valuationDay: number): Promise<RecordedSale[]> {
    // A bundle may hold properties that are not valued, so it is found before those are left out.
    // Without a deed, only an odd price shows that two sales of one day are one.
    const sql = `${this.#with},
      recent as (
        select *, min(id) over same <> max(id) over same and (deed is not null or price::numeric % 50 <> 0) as is_bundled
        from possible_sales
        where day > ${Math.round(valuationDay - this.#inputs.years * 365.25)}
        window same as (partition by day, price, deed)
      )
      select ${PROPERTY}, day, price,
        is_bundled as "isBundled", is_chosen as "isChosen", official_value as "officialValue"
      from recent
      where unvalued_reason is null
      order by id collate "C", day, price, numbers::text collate "C"`;
    const sales: RecordedSale[] = [];
    for await (const batch of this.#reader.batches<RecordedSale>(sql)) sales.push(...batch);
    return sales;
  }

  /** Every row, to be valued on that day. */
  properties(day: number): AsyncIterable<PropertyRecord[]> {
    return this.#reader.batches(
      `${this.#with} select ${PROPERTY}, ${day} as day, unvalued_reason as "unvaluedReason" from records`,
    );
  }
}

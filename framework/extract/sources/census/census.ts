import { TsdbtError } from "../../../errors/error.ts";
import type { Batch, Cell, Column, Description, ReadRequest, Source, SourceContext, SourceType } from "../../source.ts";
import { measuresOf, type CensusMeta, type Measure } from "./measures.ts";
import { censusSettings, type CensusSettings } from "./settings.ts";
import { areasOf, fetchTable, type Area, type Table } from "./table.ts";
import { fetchVariables } from "./variables.ts";

const MAX_VARIABLES = 50;
const BATCH_ROWS = 2000;
const VINTAGE: Column = { name: "vintage", type: "integer", description: "The year of the release." };
const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const census: SourceType<CensusSettings> = {
  settings: censusSettings,
  open: (settings, context) => new CensusSource(settings, context),
};

class CensusSource implements Source {
  readonly settings: CensusSettings;
  readonly context: SourceContext;
  #measures: Measure[] = [];
  /** The places of each area, asked for once. Every chunk of variables must then come with the same. */
  readonly #listings = new Map<Area, Table>();
  readonly #retyped = new Set<Column>();

  constructor(settings: CensusSettings, context: SourceContext) {
    this.settings = settings;
    this.context = context;
    context.secrets.add(settings.api_key ?? "");
  }

  /** The API does not say when it corrects a release. */
  version(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async describe(): Promise<Description> {
    const { settings, context } = this;
    const byVintage = await fetchVariables(settings, context);
    this.#measures = measuresOf(byVintage, (message) => context.warn(message));
    this.#listings.clear();
    for (const [vintage, variables] of byVintage) {
      // Only an answer shows which geography columns a level has. A name gives away nothing that may be excluded.
      const probe = variables.has("NAME") || context.hasExclusions ? ["NAME"] : [...variables.keys()].slice(0, 1);
      for (const area of probe.length > 0 ? areasOf(settings, vintage) : []) {
        const listing = await fetchTable(this, area, probe);
        if (listing.places.size > 0) this.#listings.set(area, listing);
        else context.warn(`No ${settings.geography} matches ${area.clauses.in ?? area.clauses.for} in ${vintage}.`);
      }
    }
    if (this.#listings.size === 0) {
      throw new TsdbtError("publisher", `The Census API has no ${settings.geography} where the extract looks.`, {
        location: context.locate("within"),
        hint: 'Check the codes under `within`: they keep their leading zeros, as in county: "031".',
      });
    }
    const levels = [...new Set([...this.#listings.values()].flatMap((listing) => listing.levels))];
    const meta: CensusMeta = { role: "geography" };
    const geography = levels.map((name): Column => ({ name, type: "text", meta: { census: meta } }));
    return {
      title: `${settings.dataset} by ${settings.geography}`,
      columns: [VINTAGE, ...geography, ...this.#measures.map((measure) => measure.column)],
      publisherKey: [VINTAGE.name, ...levels],
    };
  }

  count(): Promise<number> {
    return Promise.resolve([...this.#listings.values()].reduce((sum, listing) => sum + listing.places.size, 0));
  }

  async *read(request: ReadRequest): AsyncIterable<Batch> {
    for (const [area, listing] of this.#listings) {
      const rows = await this.#readArea(area, listing, request);
      for (let start = 0; start < rows.length; start += BATCH_ROWS)
        yield { rows: rows.slice(start, start + BATCH_ROWS) };
    }
  }

  async #readArea(area: Area, listing: Table, request: ReadRequest): Promise<Cell[][]> {
    const { columns } = request;
    const levelPositions = columns.map((column) => listing.levels.indexOf(column.name));
    const rows = new Map<string, Cell[]>();
    for (const [place, { codes }] of listing.places) {
      rows.set(
        place,
        levelPositions.map((level, position) => (columns[position] === VINTAGE ? area.vintage : codes[level])),
      );
    }
    const wanted = this.#measures.filter(
      ({ column, vintages }) => vintages.has(area.vintage) && columns.includes(column),
    );
    for (let start = 0; start < wanted.length; start += MAX_VARIABLES) {
      const chunk = wanted.slice(start, start + MAX_VARIABLES);
      const table = await fetchTable(
        this,
        area,
        chunk.map((measure) => measure.code),
        listing,
      );
      // Row order differs between calls, so chunks are joined by place.
      for (const [index, { column }] of chunk.entries()) {
        const position = columns.indexOf(column);
        for (const [place, row] of rows) {
          row[position] = this.#cellOf(table.places.get(place)?.values[index], column, request);
        }
      }
    }
    return [...rows.values()];
  }

  #cellOf(value: string | null | undefined, column: Column, request: ReadRequest): Cell {
    if (column.type === "text") return value;
    if (value && !NUMBER.test(value) && !this.#retyped.has(column)) {
      this.#retyped.add(column);
      request.retypeColumn(column.name, { type: "text" });
    }
    return value || null;
  }
}

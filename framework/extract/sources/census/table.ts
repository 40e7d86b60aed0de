import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { parseJson } from "../../http/client.ts";
import { TransientError } from "../../http/http.ts";
import type { SourceContext } from "../../source.ts";
import { datasetUrl, type CensusSettings } from "./settings.ts";

/** One request's worth of geography: a vintage, and the `for` and `in` clauses. */
export interface Area {
  readonly vintage: number;
  readonly clauses: { readonly for: string; readonly in?: string };
}

/** A data response. Both maps are by place, and the geography's codes are in the order of `levels`. */
export interface Table {
  readonly levels: readonly string[];
  readonly places: ReadonlyMap<string, { readonly codes: Values; readonly values: Values }>;
}

type Values = readonly (string | null)[];

const value = z.union([z.string(), z.null(), z.number().transform(String)]);
const tableSchema = z.tuple([z.array(z.string())], z.array(value));

/** Most levels below the state take one state a request. */
export function areasOf(settings: CensusSettings, vintage: number): Area[] {
  const { geography } = settings;
  const { [geography]: own = ["*"], state: states, ...others } = settings.within;
  // Block groups are served only within a county, though it may be all of them.
  const parents = { ...(geography === "block group" && { county: ["*"] }), ...others };
  const wanted = `${geography}:${own.join(",")}`;
  const inner = Object.entries(parents).map(([level, codes]) => `${level}:${codes.join(",")}`);
  const scopes = states && geography !== "state" ? states.map((state) => [`state:${state}`, ...inner]) : [inner];
  return scopes.map((scope) => ({ vintage, clauses: { for: wanted, in: scope.join(" ") || undefined } }));
}

/** Asks for at most 50 variables. With `expected`, an answer that has other places is asked for again. */
export function fetchTable(
  { settings, context }: { readonly settings: CensusSettings; readonly context: SourceContext },
  area: Area,
  codes: readonly string[],
  expected?: Table,
): Promise<Table> {
  const url = datasetUrl(settings, area.vintage);
  const query = { get: codes.join(","), ...area.clauses };
  const request = { url, query, secretQuery: { key: settings.api_key || undefined }, acceptStatuses: [204, 400] };
  return context.http.text(request, (body, { status, headers }) => {
    if (headers["x-datawebapi-keyerror"] !== undefined || /<title>\s*(invalid|missing) key/i.test(body)) {
      throw new TsdbtError("publisher", `The Census API ${settings.api_key ? "refused the key" : "needs a key"}.`, {
        location: context.locate("api_key"),
        hint: `Get one at https://api.census.gov/data/key_signup.html and set api_key: "{{ env_var('CENSUS_API_KEY') }}"`,
      });
    }
    if (/error while running your query/i.test(body)) throw new TransientError(`${url} failed to run the query`);
    if (status === 400) {
      throw new TsdbtError("publisher", `${url} answered: ${context.secrets.redact(body).trim().slice(0, 300)}`, {
        location: context.locate("geography"),
        hint: "Check `geography`, and that `within` names the levels that it lies in, such as the state.",
      });
    }
    const table = status === 204 ? { levels: [], places: new Map() } : tableOf(parseJson(body, url), codes, url);
    if (expected && !hasSamePlaces(table, expected)) {
      throw new TransientError(
        `${url} sent ${table.places.size} places that are not the ${expected.places.size} it listed`,
      );
    }
    return table;
  });
}

function hasSamePlaces({ places }: Table, expected: Table): boolean {
  return places.size === expected.places.size && [...places.keys()].every((place) => expected.places.has(place));
}

function tableOf(body: unknown, codes: readonly string[], url: string): Table {
  const [header, ...rows] = tableSchema.parse(body);
  const positions = codes.map((code) => header.indexOf(code));
  if (positions.includes(-1) || rows.some((row) => row.length !== header.length)) {
    throw new TransientError(`${url} sent other variables than were asked for`);
  }
  const firstLevel = Math.max(...positions) + 1;
  const places = new Map(
    rows.map((row) => {
      const place = row.slice(firstLevel);
      return [place.join(":"), { codes: place, values: positions.map((position) => row[position] ?? null) }];
    }),
  );
  if (places.size < rows.length) {
    throw new TsdbtError("publisher", `${url} has several rows for one place, which the census source cannot join.`, {
      hint: "It reads datasets with one row for each place, such as the ACS and the decennial census.",
    });
  }
  return { levels: header.slice(firstLevel), places };
}

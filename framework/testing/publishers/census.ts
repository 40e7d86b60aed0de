import { htmlReply, jsonReply, type Publisher, type Reply } from "./loopback.ts";

export interface ServedVariable {
  readonly label: string;
  readonly concept?: string;
  readonly predicateType?: string;
  readonly group?: string;
}

/** A place by its codes, widest first: `{ state: "17", county: "031", tract: "010100" }`. */
export type ServedPlace = Readonly<Record<string, string>>;

/** One vintage of one Census dataset. */
export interface ServedCensusDataset {
  /** Every variable, margins and annotations included. */
  variables: Readonly<Record<string, ServedVariable>>;
  places: readonly ServedPlace[];
  valueOf(variable: string, place: ServedPlace): string | null;
  /** Data requests need it; metadata requests do not. */
  key?: string;
}

const MAX_VARIABLES = 50;
const MISSING_KEY_PATH = "/data/missing_key.html";

/** Speaks the Census API for datasets by their path, such as `/data/2022/acs/acs5`. */
export function censusPublisher(datasets: Readonly<Record<string, ServedCensusDataset>>): Publisher {
  let calls = 0;
  return ({ path, parameters }) => {
    if (path === MISSING_KEY_PATH) return htmlReply("Missing Key");
    const [, datasetPath = "", resource, group] =
      /^(.*?)(\/variables\.json|\/groups\/([^/]+)\.json)?$/.exec(path) ?? [];
    const dataset = datasets[datasetPath];
    if (!dataset) return undefined;
    if (resource) return describeVariables(dataset, group);
    if (dataset.key !== undefined && parameters.get("key") !== dataset.key) {
      return parameters.has("key")
        ? htmlReply("Invalid Key", { headers: { "x-datawebapi-keyerror": "1" } })
        : { status: 302, headers: { location: MISSING_KEY_PATH } };
    }
    return answerData(dataset, parameters, calls++ % 2 === 1);
  };
}

function describeVariables(dataset: ServedCensusDataset, group: string | undefined): Reply | undefined {
  const all = Object.entries(dataset.variables);
  if (group !== undefined) {
    const members = all.filter(([, variable]) => variable.group === group);
    return members.length === 0 ? undefined : jsonReply({ variables: Object.fromEntries(members) });
  }
  // The full list names margins and annotations only as attributes of their estimate.
  const estimates = all
    .filter(([name]) => !/\dP?(M|EA|MA)$/.test(name))
    .map(([name, variable]) => {
      const attributes = ["EA", "M", "MA"].map((suffix) => name.replace(/E$/, suffix));
      const present = attributes.filter((attribute) => attribute !== name && attribute in dataset.variables);
      return [name, { ...variable, ...(present.length > 0 && { attributes: present.join(",") }) }];
    });
  const clause = { label: "Census API FIPS 'for' clause", predicateType: "fips-for", predicateOnly: true };
  return jsonReply({ variables: { for: clause, ...Object.fromEntries(estimates) } });
}

/** Reads `state:17 county:031,043` and `block group:*`. */
function parseClauses(text: string): { level: string; codes: string[] }[] {
  return [...text.matchAll(/\s*([^:]+):(\S+)/g)].map(([, level = "", codes = ""]) => ({
    level,
    codes: codes.split(","),
  }));
}

function refusal(message: string): Reply {
  return { status: 400, headers: { "content-type": "text/plain" }, body: `error: ${message}` };
}

function answerData(dataset: ServedCensusDataset, parameters: URLSearchParams, reversed: boolean): Reply {
  const variables = (parameters.get("get") ?? "").split(",");
  if (variables.length > MAX_VARIABLES) return refusal(`'get' is limited to ${MAX_VARIABLES} variables`);
  const unknown = variables.find((name) => name !== "NAME" && !(name in dataset.variables));
  if (unknown !== undefined) return refusal(`error: unknown variable '${unknown}'`);

  const [wanted] = parseClauses(parameters.get("for") ?? "");
  const candidates = dataset.places.filter((place) => Object.keys(place).at(-1) === wanted?.level);
  const levels = Object.keys(candidates[0] ?? {});
  const within = parseClauses(parameters.getAll("in").join(" "));
  if (!wanted || levels.length === 0 || within.some(({ level }) => !levels.includes(level))) {
    return refusal("unknown/unsupported geography hierarchy");
  }
  const rows = candidates
    .filter((place) =>
      [wanted, ...within].every(({ level, codes }) => codes.includes("*") || codes.includes(place[level] ?? "")),
    )
    .map((place) => [...variables.map((name) => dataset.valueOf(name, place)), ...Object.values(place)]);
  if (rows.length === 0) return { status: 204 };
  // The real service's row order differs from call to call.
  return jsonReply([[...variables, ...levels], ...(reversed ? rows.reverse() : rows)]);
}

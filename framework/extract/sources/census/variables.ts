import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { didYouMean } from "../../../errors/suggest.ts";
import { parseJson } from "../../http/client.ts";
import type { SourceContext } from "../../source.ts";
import { datasetUrl, type CensusSettings } from "./settings.ts";

const variableSchema = z.object({
  label: z.string().default(""),
  concept: z.string().optional(),
  predicateType: z.string().optional(),
  attributes: z.string().optional(),
});

export type Variable = z.infer<typeof variableSchema>;
export type Variables = ReadonlyMap<string, Variable>;

const listSchema = z.object({ variables: z.record(z.string(), variableSchema) });

const CLAUSES = new Set(["for", "in", "ucgid"]);
const ANNOTATION = /\dP?[EM]A$/;

/** The wanted variables that each vintage has, in order of code. */
export async function fetchVariables(
  settings: CensusSettings,
  context: SourceContext,
): Promise<Map<number, Variables>> {
  const { groups = [], variables = [] } = settings;
  const byVintage = new Map<number, Variables>();
  const absences = new Map<string, number[]>();
  const offered = new Set<string>();

  for (const vintage of settings.vintage.toSorted((a, b) => a - b)) {
    const url = datasetUrl(settings, vintage);
    const found = new Map<string, Variable>();
    const noteAbsence = (name: string): unknown => absences.set(name, [...(absences.get(name) ?? []), vintage]);
    for (const group of groups) {
      const members = await fetchList(context, `${url}/groups/${group}.json`);
      if (!members) noteAbsence(group);
      for (const [code, variable] of members ?? []) if (!ANNOTATION.test(code)) found.set(code, variable);
    }
    const all = variables.length > 0 ? await fetchList(context, `${url}/variables.json`) : undefined;
    for (const code of all?.keys() ?? []) offered.add(code);
    for (const code of variables) {
      const variable = all?.get(code);
      if (variable) found.set(code, variable);
      else noteAbsence(code);
    }
    if (found.size === 0 && !all) {
      throw new TsdbtError("publisher", `${url} does not exist, or has none of the groups and variables asked for.`, {
        location: context.locate("vintage"),
        hint: "Check `dataset` and `vintage`. S tables are in acs/acs5/subject, and DP tables in acs/acs5/profile.",
      });
    }
    byVintage.set(vintage, new Map([...found].sort(([a], [b]) => (a < b ? -1 : 1))));
  }

  for (const [name, vintages] of absences) {
    const message = `The Census dataset ${settings.dataset} has no ${name} in ${vintages.join(", ")}`;
    if (vintages.length < byVintage.size) {
      context.warn(`${message}; it is null there.`);
      continue;
    }
    const location = context.locate(groups.includes(name) ? "groups" : "variables");
    throw new TsdbtError("publisher", `${message}.`, { location, hint: didYouMean(name, offered) });
  }
  return byVintage;
}

async function fetchList(context: SourceContext, url: string): Promise<Variables | undefined> {
  const listed = await context.http.text({ url, acceptStatuses: [404] }, (body, { status }) =>
    status === 404 ? undefined : listSchema.parse(parseJson(body, url)).variables,
  );
  if (!listed) return undefined;
  const variables = new Map(Object.entries(listed).filter(([code]) => !CLAUSES.has(code)));
  for (const estimate of Array.from(variables.values())) {
    for (const code of estimate.attributes?.split(",") ?? []) {
      if (!variables.has(code)) variables.set(code, attributeOf(estimate, code));
    }
  }
  return variables;
}

/** The full list names margins, annotations and `NAME` only as attributes of another variable. */
function attributeOf(estimate: Variable, code: string): Variable {
  if (code === "NAME") return { label: "Geographic Area Name", predicateType: "string" };
  const margin = estimate.label.replace(/^(Estimate!!|(Percent)( Estimate)?!!)?/, "$2 Margin of Error!!").trim();
  const label = /MA?$/.test(code) ? margin : estimate.label;
  return ANNOTATION.test(code)
    ? { label: `Annotation of ${label}`, concept: estimate.concept, predicateType: "string" }
    : { label, concept: estimate.concept, predicateType: estimate.predicateType };
}

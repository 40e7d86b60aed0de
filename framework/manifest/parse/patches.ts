import { didYouMean } from "../../errors/suggest.ts";
import { readLayer, type Layer } from "../config/layer.ts";
import { addTo, listOf } from "../plain-data.ts";
import { projectError, type Problems } from "../problems.ts";
import type { Dict } from "../project.ts";
import type { Entry, Origin } from "../properties/entries.ts";
import type { ColumnSpec, ConstraintSpec, NodeSpec, Spec } from "../properties/shapes.ts";
import type { PackageSource } from "../settings/workspace.ts";
import { within, type Located } from "../yaml.ts";

type Version = string | number;

/** What a property file says of one node, which may be one version of a model. */
export interface Patch extends Pick<Located, "locate"> {
  readonly origin: Origin;
  readonly name: string;
  /** The names that its file may have, best first. */
  readonly stems: readonly string[];
  readonly description: string;
  readonly layers: readonly Layer[];
  readonly columns: readonly Located<ColumnSpec>[];
  readonly tests: readonly Located[];
  readonly constraints: readonly ConstraintSpec[];
  readonly version?: Version;
  readonly latestVersion?: Version;
  readonly deprecationDate?: string | null;
  readonly timeSpine?: Dict | null;
  /** Under `for_each`: the name of the file that it shares, and its own item. */
  readonly repeat?: { readonly stem: string; readonly item: string };
}

export function itemsOf<T>(
  items: readonly T[] | null | undefined,
  locate: Located["locate"],
  key: string,
): Located<T>[] {
  return items?.map((value, index) => ({ value, locate: within(locate, key, index) })) ?? [];
}

/** The tests under either of their two keys. */
export function testsOf({ value, locate }: Located<Pick<NodeSpec, "tests" | "data_tests">>): Located[] {
  return [...itemsOf(value.data_tests, locate, "data_tests"), ...itemsOf(value.tests, locate, "tests")];
}

/** dbt takes a few config keys beside `config:` as well as inside it. */
function layersOf({ value, locate }: Located<Dict>, { strictness }: Origin, problems: Problems): Layer[] {
  const outside = ["meta", "docs", "group", "access"].filter((key) => (value[key] ?? null) !== null);
  const places: Located<Dict>[] = [];
  if (outside.length > 0) places.push({ value: Object.fromEntries(outside.map((key) => [key, value[key]])), locate });
  if (value.config) places.push({ value: value.config as Dict, locate: within(locate, "config") });
  return places.map((place) => readLayer(place, problems, strictness));
}

export function patchOf(entry: Entry<NodeSpec>, problems: Problems): Patch {
  const { value, locate, origin } = entry;
  return {
    origin,
    locate,
    name: value.name,
    stems: [value.name],
    description: value.description ?? "",
    layers: layersOf(entry, origin, problems),
    columns: itemsOf(value.columns, locate, "columns"),
    tests: testsOf(entry),
    constraints: value.constraints ?? [],
    deprecationDate: value.deprecation_date,
  };
}

export function compareVersions(a: Version, b: Version): number {
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? String(a).localeCompare(String(b)) : difference;
}

/** One patch for each version of a model, or one for a model without versions. */
export function modelPatchesOf(entry: Entry<Spec<"models">>, problems: Problems): Patch[] {
  const base = { timeSpine: entry.value.time_spine, ...patchOf(entry, problems) };
  const versions = itemsOf(entry.value.versions, entry.locate, "versions");
  if (versions.length === 0) return [base];
  const numbers = versions.map(({ value }) => value.v).sort(compareVersions);
  const latestVersion = entry.value.latest_version ?? numbers.at(-1);
  if (!numbers.map(String).includes(String(latestVersion))) {
    problems.error(`latest_version must be one of ${numbers.join(", ")}.`, entry.locate(["latest_version"]));
  }
  return versions.map((version) => {
    const { value, locate } = version;
    const columns = itemsOf(value.columns, locate, "columns");
    const own = columns.filter((column): column is Located<ColumnSpec> => column.value.name !== undefined);
    const { include = "all", exclude = [] } = columns.find((column) => column.value.name === undefined)?.value ?? {};
    const isKept = (name: string): boolean =>
      (include === "all" || include === "*" || listOf(include).includes(name)) && !exclude.includes(name);
    const isLatest = String(value.v) === String(latestVersion);
    return {
      ...base,
      locate,
      version: value.v,
      latestVersion,
      stems: [value.defined_in ?? `${base.name}_v${value.v}`, ...(isLatest ? [base.name] : [])],
      description: value.description ?? base.description,
      layers: [...base.layers, ...layersOf(version, entry.origin, problems)],
      columns: [...base.columns.filter((column) => isKept(column.value.name)), ...own],
      tests: (value.tests ?? value.data_tests) ? testsOf(version) : base.tests,
      constraints: value.constraints ?? base.constraints,
      deprecationDate: value.deprecation_date ?? (isLatest ? base.deprecationDate : undefined),
    };
  });
}

export interface Patchable {
  readonly pkg: PackageSource;
  readonly name: string;
}

/** Pairs each node with its patch: one from its own package, or else one that found nothing in its own. */
export function matchPatches<T extends Patchable>(
  kind: string,
  nodes: readonly T[],
  patches: readonly Patch[],
  isSwitchedOff: (node: T) => boolean,
  problems: Problems,
): Map<T, Patch> {
  const byName = new Map<string, T[]>();
  for (const node of nodes) addTo(byName, node.name, node);
  const matched = new Map<T, Patch>();
  // A project may switch a package's seed or model off and bring its own, which is then described as that one was.
  const inherited = new Map<T, Patch>();
  for (const patch of patches) {
    const named = patch.stems.map((stem) => byName.get(stem)).find((found) => found !== undefined) ?? [];
    const own = named.filter(({ pkg }) => pkg === patch.origin.pkg);
    const location = patch.locate(["name"]);
    if (named.length === 0) {
      const [stem = ""] = patch.stems;
      const severity = patch.version === undefined ? patch.origin.strictness : "error";
      const message = `There is no ${kind} '${stem}', so what is said of it here has no effect.`;
      problems.report(severity, projectError(message, location, didYouMean(stem, byName.keys())), "NoNodeForYamlKey");
    }
    if (named.length > own.length && own.length > 0 && own.every(isSwitchedOff)) {
      for (const node of named) inherited.set(node, patch);
    }
    for (const node of own.length > 0 ? own : named) {
      const other = matched.get(node)?.locate(["name"]);
      if (other === undefined) matched.set(node, patch);
      else
        problems.error(
          `'${patch.name}' is also described in ${other.file}:${other.line}.`,
          location,
          "Merge the two entries.",
        );
    }
  }
  return new Map([...inherited, ...matched]);
}

import { distance } from "fastest-levenshtein";
import { nearestName } from "../../errors/suggest.ts";
import { checkShape } from "../check-shape.ts";
import { listOf } from "../plain-data.ts";
import { projectError, type Problems, type Severity } from "../problems.ts";
import type { Dict, Locate } from "../project.ts";
import { isHookKey } from "../render-yaml.ts";
import { within, type Located } from "../yaml.ts";
import { readHooks } from "./hooks.ts";
import { CONFIG_KEYS } from "./keys.ts";

/** Config from one place: a folder in the project file, a property file or a `config()` call. */
export interface Layer {
  readonly values: Dict;
  /** The same, before it was rendered or checked. */
  readonly written: Dict;
  readonly locate: Locate;
}

/** Config after some layers. */
export interface Resolved {
  readonly config: Dict;
  readonly unrendered: Dict;
  /** Those layers, for errors. */
  readonly layers: readonly Layer[];
}

const KNOWN_KEYS = [...Object.keys(CONFIG_KEYS), "pre_hook", "post_hook"];

/** Checks config keys and values. Users may have keys of their own, so only a near miss counts as unknown. */
export function readLayer({ value, locate }: Located<Dict>, problems: Problems, strictness: Severity): Layer {
  const values: Record<string, unknown> = {};
  const written: Record<string, unknown> = {};
  for (const [spelled, item] of Object.entries(value)) {
    const key = isHookKey(spelled) ? spelled.replace("_", "-") : spelled;
    const shape = Object.hasOwn(CONFIG_KEYS, key) ? CONFIG_KEYS[key] : undefined;
    const located = { value: item, locate: within(locate, spelled) };
    written[key] = item;
    if (isHookKey(key)) {
      values[key] = readHooks(located, problems);
    } else if (shape === undefined) {
      values[key] = item;
      const nearest = nearestName(key, KNOWN_KEYS);
      if (nearest !== undefined && distance(key.toLowerCase(), nearest) <= (key.length > 8 ? 2 : 1)) {
        const hint = `Did you mean '${nearest}'? Keys of your own can go under 'meta'.`;
        problems.report(strictness, projectError(`Unknown config '${key}'.`, locate([spelled], "key"), hint));
      }
    } else {
      const checked = checkShape(shape, located, { problems, unknownKeys: strictness, label: `'${key}'` });
      if (checked !== undefined) values[key] = checked;
    }
  }
  return { values, written, locate };
}

const APPENDED = new Set(["tags", "pre-hook", "post-hook", "packages"]);
const UPDATED = new Set(["meta", "quoting", "column_types", "docs", "contract", "snapshot_meta_column_names"]);

/** `layers` over `base`, merged as dbt does: most keys replace, some lists grow and some mappings are updated. */
export function applyLayers(base: Resolved, layers: readonly Layer[]): Resolved {
  if (layers.length === 0) return base;
  // V8 gives each spread copy that gains a key a shape of its own, which slows every later use of it.
  const config: Record<string, unknown> = Object.assign({}, base.config);
  const unrendered = Object.assign({}, base.unrendered);
  for (const layer of layers) {
    Object.assign(unrendered, layer.written);
    for (const [key, value] of Object.entries(layer.values)) {
      if (APPENDED.has(key)) config[key] = [...listOf(config[key]), ...listOf(value)];
      else if (UPDATED.has(key)) config[key] = { ...(config[key] as Dict), ...(value as Dict) };
      else config[key] = key === "grants" ? mergeGrants(config[key] as Grants, value as Grants) : value;
    }
  }
  return { config, unrendered, layers: [...base.layers, ...layers] };
}

type Grants = Readonly<Record<string, readonly string[]>>;

/** `+select` adds to the roles so far, and `select` replaces them. */
function mergeGrants(base: Grants | undefined, update: Grants): Grants {
  const grants = { ...base };
  for (const [spelled, roles] of Object.entries(update)) {
    const privilege = spelled.replace(/^\++/, "");
    grants[privilege] = privilege === spelled ? roles : [...(grants[privilege] ?? []), ...roles];
  }
  return grants;
}

/** Where the value of `key` was last set, if it was. */
export function locateConfig({ layers }: Resolved, key: string): ReturnType<Locate> | undefined {
  return layers.findLast(({ values }) => key in values)?.locate([key]);
}

import { isDict } from "../plain-data.ts";
import { projectError } from "../problems.ts";
import type { Dict, Locate } from "../project.ts";
import { within, type Located } from "../yaml.ts";

/** One item of a `data_tests:` list, in any of its spellings. */
export interface TestDeclaration {
  readonly name: string;
  readonly namespace?: string;
  readonly customName?: string;
  readonly description?: string;
  readonly arguments: Located<Dict>;
  readonly config: Located<Dict>;
}

/** These may stand among the arguments. The order is that of dbt's `raw_code`. */
const CONFIG_ARGUMENTS = [
  "severity",
  "tags",
  "enabled",
  "where",
  "limit",
  "warn_if",
  "error_if",
  "fail_calc",
  "store_failures",
  "store_failures_as",
  "meta",
  "database",
  "schema",
  "alias",
];

const TEST_NAME = /^(?:([A-Za-z_]\w*)\.)?([A-Za-z_]\w*)$/;
const NOTHING: Dict = {};

export function readTestDeclaration(item: Located): TestDeclaration {
  const [spelled, body] = splitName(item);
  const [, namespace, name] = TEST_NAME.exec(spelled) ?? [];
  if (name === undefined) throw projectError(`'${spelled}' is not the name of a test.`, item.locate([]));
  if (body.value === NOTHING) return { name, namespace, arguments: body, config: body };

  const { arguments: nested, ...outer } = body.value;
  if (nested !== undefined && nested !== null && !isDict(nested)) {
    throw projectError("'arguments' must be a mapping.", body.locate(["arguments"]));
  }
  const { config: given, name: customName, description, ...args } = { ...outer, ...nested } as Record<string, unknown>;
  const inner = given ?? {};
  const locate: Locate = (path, part) =>
    body.locate(nested && String(path[0]) in nested ? ["arguments", ...path] : path, part);
  if (!isDict(inner)) throw projectError("'config' must be a mapping.", locate(["config"]));
  if ("model" in args) throw projectError("A test cannot have an argument named 'model'.", locate(["model"], "key"));

  const config: Record<string, unknown> = {};
  for (const key of new Set([...CONFIG_ARGUMENTS, ...Object.keys(inner)])) {
    const outside = CONFIG_ARGUMENTS.includes(key) ? args[key] : undefined;
    if (outside && key in inner)
      throw projectError(`'${key}' is set both here and under 'config'.`, locate([key], "key"));
    if ((inner[key] ?? outside ?? null) !== null) config[key] = inner[key] ?? outside;
    if (outside !== undefined) delete args[key];
  }
  return {
    name,
    namespace,
    customName: typeof customName === "string" ? customName : undefined,
    description: typeof description === "string" ? description : undefined,
    arguments: { value: args, locate },
    config: {
      value: config,
      locate: (path, part) => locate(String(path[0]) in inner ? ["config", ...path] : path, part),
    },
  };
}

function splitName({ value, locate }: Located): [string, Located<Dict>] {
  if (typeof value === "string") return [value, { value: NOTHING, locate }];
  if (isDict(value) && typeof value.test_name === "string") {
    const { test_name: name, ...body } = value;
    return [name, { value: body, locate }];
  }
  const [only, second] = isDict(value) ? Object.entries(value) : [];
  if (only === undefined || second !== undefined) {
    const hint =
      second === undefined ? undefined : `Indent '${second[0]}' further, so that it stands under '${only?.[0]}'.`;
    throw projectError("A test must be a name, or a mapping from one name to its arguments.", locate([]), hint);
  }
  const body = only[1] ?? NOTHING;
  if (!isDict(body)) throw projectError(`The arguments of '${only[0]}' must be a mapping.`, locate([only[0]]));
  return [only[0], { value: body, locate: within(locate, only[0]) }];
}

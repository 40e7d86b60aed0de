import * as z from "zod";
import { didYouMean } from "../errors/suggest.ts";
import { isDict } from "./plain-data.ts";
import { projectError, type Problems, type Severity } from "./problems.ts";
import type { Located } from "./yaml.ts";

export interface ShapeOptions {
  readonly problems: Problems;
  /** How to treat a key that the schema does not know. The rest of the value is read without it. */
  readonly unknownKeys: Severity;
  /** What to call the value as a whole. */
  readonly label?: string;
}

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

/** `value` as `schema` reads it, or `undefined` once each of its mistakes is reported where it stands. */
export function checkShape<T>(schema: z.ZodType<T>, { value, locate }: Located, options: ShapeOptions): T | undefined {
  const result = schema.safeParse(value, PARSE_CONTEXT);
  if (result.success) return result.data;
  let rest = value;
  let isUsable = true;
  for (const issue of result.error.issues) {
    if (issue.code === "unrecognized_keys") {
      const known = issue.message.split(",");
      for (const key of issue.keys) {
        const hint = didYouMean(key, known) ?? `The keys here are ${known.join(", ")}.`;
        const location = locate([...issue.path, key], "key");
        options.problems.report(options.unknownKeys, projectError(`Unknown key '${key}'.`, location, hint));
        rest = withoutKey(rest, [...issue.path, key]);
      }
    } else {
      isUsable = false;
      const key = issue.path.findLast((step) => typeof step === "string");
      const name = key === undefined ? (options.label ?? "This entry") : `'${key}'`;
      const subject = typeof issue.path.at(-1) === "number" ? `Each item of ${name}` : name;
      const [message, hint] = issue.message.split("\n");
      options.problems.error(`${subject} ${message}.`, locate(issue.path), hint);
    }
  }
  return isUsable ? checkShape(schema, { value: rest, locate }, options) : undefined;
}

const PARSE_CONTEXT = { error: describeIssue };

/** The end of a sentence about the value, with any hint on a second line. For unknown keys, the known ones. */
function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.code === "unrecognized_keys") {
    return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(",") : "";
  }
  if (issue.input === undefined) return "is missing";
  switch (issue.code) {
    case "invalid_type": {
      const needsQuotes = issue.expected === "string" && ["boolean", "number"].includes(typeof issue.input);
      const hint = needsQuotes ? "\nPut it in quotes: YAML reads it as a number or a boolean." : "";
      return `must be ${KINDS[issue.expected] ?? issue.expected}${hint}`;
    }
    case "invalid_value": {
      const values = issue.values.map(String);
      const hint = typeof issue.input === "string" ? didYouMean(issue.input, values) : undefined;
      return `must be one of ${values.join(", ")}${hint === undefined ? "" : `\n${hint}`}`;
    }
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `must be at most ${issue.maximum}`;
    default:
      return "has a value of the wrong kind";
  }
}

function withoutKey(data: unknown, [step, ...rest]: readonly PropertyKey[]): unknown {
  if (Array.isArray(data)) return data.map((item, index) => (index === step ? withoutKey(item, rest) : item));
  if (!isDict(data) || typeof step !== "string") return data;
  const { [step]: inner, ...others } = data;
  return rest.length === 0 ? others : { ...others, [step]: withoutKey(inner, rest) };
}

/** Any mapping, kept as it is. */
export const dictShape = z.custom<Readonly<Record<string, unknown>>>(isDict, { error: "must be a mapping" });

export const textsShape = z.union([z.string(), z.array(z.string())], { error: "must be text or a list of text" });

/** `env_var()` gives text, so digits count too. */
export const wholeNumberShape = z.preprocess(
  (value) => (typeof value === "string" && /^\d+$/.test(value.trim()) ? Number(value) : value),
  z.int().min(0),
);

/** A value that is accepted and not looked into. */
export const anyShape = z.unknown().optional();

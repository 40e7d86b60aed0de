import { TsdbtError, type SourceLocation } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";

export const INDIRECT_SELECTIONS = ["eager", "cautious", "buildable", "empty"] as const;

/** Which tests come along with the nodes that they test. */
export type IndirectSelection = (typeof INDIRECT_SELECTIONS)[number];

/** One term, such as `2+tag:daily+`. */
export interface Criterion {
  readonly kind: "criterion";
  /** Such as `tag` or `config.materialized`. */
  readonly method: string;
  readonly value: string;
  /** How many generations come along: 0, a number, or `Infinity`. */
  readonly parentDepth: number;
  readonly childDepth: number;
  /** `@`: its descendants, and all of their ancestors. */
  readonly withChildrensParents: boolean;
  readonly indirect?: IndirectSelection;
  /** Where `selectors.yml` has it. */
  readonly location?: SourceLocation;
}

export interface Combination {
  /** A difference is its first part without the others. */
  readonly kind: "union" | "intersection" | "difference";
  readonly parts: readonly Selection[];
  /** As typed, for a word of the command line. */
  readonly typed?: string;
}

export type Selection = Criterion | Combination;

const CRITERION = /^(@)?(?:(\d*)(\+))?(?:([\w.]+):)?(.*?)(?:(\+)(\d*))?$/s;

export function defaultMethod(value: string): string {
  if (/[\\/]/.test(value)) return "path";
  return /\.(sql|py|csv)$/i.test(value) ? "file" : "fqn";
}

export function selectorError(message: string, hint?: string, location?: SourceLocation): TsdbtError {
  return new TsdbtError("usage", message, { hint, location });
}

/** The entry of `choices` that the user named. */
export function choose<T>(what: string, value: string, choices: Readonly<Record<string, T>>): T {
  if (Object.hasOwn(choices, value)) return choices[value] as T;
  const names = Object.keys(choices);
  throw selectorError(`There is no ${what} '${value}'.`, didYouMean(value, names) ?? `Use one of ${names.join(", ")}.`);
}

export function parseCriterion(text: string, location?: SourceLocation): Criterion {
  const [, at, parentDepth, parents, method, value = "", children, childDepth] = CRITERION.exec(text) ?? [];
  if (value === "") {
    throw selectorError(
      `The selector '${text}' names nothing.`,
      "Write terms such as orders, +orders or tag:daily, with no space around a comma.",
      location,
    );
  }
  if (at && children)
    throw selectorError(
      `The selector '${text}' has both @ and a trailing +.`,
      "@ already takes in all descendants.",
      location,
    );
  const depthOf = (plus?: string, digits?: string): number => (plus ? (digits ? Number(digits) : Infinity) : 0);
  return {
    kind: "criterion",
    method: method ?? defaultMethod(value),
    value,
    parentDepth: depthOf(parents, parentDepth),
    childDepth: depthOf(children, childDepth),
    withChildrensParents: at !== undefined,
    location,
  };
}

/** The values of `--select` or `--exclude`: spaces unite, and commas intersect. */
export function parseSelection(values: readonly string[]): Combination {
  const words = values.flatMap((value) => value.split(/\s+/)).filter((word) => word !== "");
  const parts = words.map((typed): Selection => ({
    kind: "intersection",
    parts: typed.split(",").map((term) => parseCriterion(term)),
    typed,
  }));
  return { kind: "union", parts };
}

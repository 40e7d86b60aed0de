import { loadAll, YAMLException, type Schema } from "js-yaml";
import { TsdbtError, type SourceLocation } from "../errors/error.ts";
import type { Locate } from "./project.ts";
import { indexPositions, type LineAndColumn } from "./yaml-positions.ts";
import { DBT_YAML_SCHEMA } from "./yaml-schema.ts";

const MAX_EXPANDED_VALUES = 1_000_000;
/** Each repair reads the file again. */
const MAX_REPAIRS = 500;
const MAX_INDENT = 100;

/** A value from a YAML file, and where its parts stand. */
export interface Located<T = unknown> {
  readonly value: T;
  readonly locate: Locate;
}

export interface YamlOptions {
  readonly schema?: Schema;
  /** Told of a key that is given twice, whose last value then counts. Without it, that is an error. */
  readonly onDuplicateKey?: (problem: TsdbtError) => void;
}

/** Reads one YAML document; an empty one is `null`. Positions cost nothing until a line or column is read. */
export function parseYaml(written: string, file: string, options: YamlOptions = {}): Located {
  const { schema = DBT_YAML_SCHEMA, onDuplicateKey } = options;
  let text = written;
  let lastKeyWins = false;
  let documents: unknown[] | undefined;
  let shallowLine: TsdbtError | undefined;
  for (let repairs = 0; documents === undefined; repairs++) {
    try {
      documents = loadAll(text, { schema, json: lastKeyWins });
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const problem = describeMistake(error, text, file);
      const repaired = repairs < MAX_REPAIRS ? tidied(text, error) : undefined;
      if (repaired !== undefined) {
        if (error.reason.startsWith("deficient")) shallowLine ??= problem;
        text = repaired;
      } else if (onDuplicateKey !== undefined && !lastKeyWins && error.reason.includes("duplicated")) {
        onDuplicateKey(problem);
        lastKeyWins = true;
      } else {
        // A quote that is never closed shows best where its text first runs into other keys.
        throw (/end of the|deficient/.test(error.reason) && shallowLine) || problem;
      }
    }
  }
  const [value = null, ...others] = documents;
  if (others.some((document) => document !== null)) {
    throw new TsdbtError("project", "This file holds more than one YAML document.", {
      location: { file },
      hint: "Remove the `---` between them, or split the file.",
    });
  }
  if (text.includes("*") && expandedSize(value, new Map()) > MAX_EXPANDED_VALUES + text.length) {
    throw new TsdbtError("project", "This file's YAML aliases hold themselves, or expand to over a million values.", {
      location: { file },
      hint: "Look for an alias (*name) inside its own anchor (&name), or aliases nested many times over.",
    });
  }
  return { value, locate: locator(text, file) };
}

/** The text without a liberty that dbt's reader allows and YAML does not, if that is what the error is about. */
function tidied(text: string, { mark, reason }: YAMLException): string | undefined {
  if (!mark) return undefined;
  // A comment needs no space before it after a quote or a bracket.
  const [before, rest] = [text.slice(0, mark.position), text.slice(mark.position)];
  if (rest.startsWith("#") && /\S/.test(before.slice(-1))) return `${before} ${rest}`;
  if (reason !== "deficient indentation") return undefined;
  // Lines inside brackets and quotes may start anywhere, since the space before them means nothing.
  const lines = text.split("\n");
  const deepest = lines.slice(0, mark.line).reduce((most, each) => Math.max(most, each.search(/[^ -]/)), 0);
  lines[mark.line] = " ".repeat(Math.min(deepest + 1, MAX_INDENT)) + (lines[mark.line]?.trimStart() ?? "");
  return lines.join("\n");
}

/** How many values `data` holds with each alias written out: infinitely many if one holds itself. */
function expandedSize(data: unknown, sizes: Map<object, number>): number {
  if (typeof data !== "object" || data === null) return 1;
  let size = sizes.get(data);
  if (size === undefined) {
    sizes.set(data, Infinity);
    const items: unknown[] = data instanceof Map ? [...data.values()] : Object.values(data);
    size = items.reduce<number>((sum, item) => sum + expandedSize(item, sizes), 1);
    sizes.set(data, size);
  }
  return size;
}

/** Its line and column are own properties, so that it copies and compares like any other location. */
class LazyLocation implements SourceLocation {
  static readonly #properties = {
    line: {
      enumerable: true,
      get(this: LazyLocation): number {
        return this.#find().line;
      },
    },
    column: {
      enumerable: true,
      get(this: LazyLocation): number {
        return this.#find().column;
      },
    },
  };

  readonly file: string;
  readonly #find: () => LineAndColumn;

  constructor(file: string, find: () => LineAndColumn) {
    this.file = file;
    this.#find = find;
    Object.defineProperties(this, LazyLocation.#properties);
  }
}

function locator(text: string, file: string): Locate {
  let index: ReturnType<typeof indexPositions> | undefined;
  return (path, part) => new LazyLocation(file, () => (index ??= indexPositions(text))(path, part));
}

function describeMistake({ mark, reason }: YAMLException, text: string, file: string): TsdbtError {
  const line = mark === undefined ? "" : (text.split("\n")[mark.line] ?? "");
  let hint = "Check the indentation, and put quotes around text that holds `: ` or starts with a symbol.";
  if (reason.includes("duplicated")) hint = "Keep one of the two keys.";
  else if (/^ *\t/.test(line)) hint = "Indent with spaces: YAML does not allow tabs.";
  else if (text.includes("\u00a0")) hint = "Replace the no-break spaces, as pasted from a web page, with plain ones.";
  else if (/[:-]\s+\{[{%]/.test(line)) hint = 'Put quotes around a value that starts with Jinja: "{{ ... }}".';
  // The library's own error is no cause of ours: it quotes the file, which may hold a password.
  return new TsdbtError("project", `This is not valid YAML: ${reason}.`, {
    location: mark === undefined ? { file } : { file, line: mark.line + 1, column: mark.column + 1 },
    hint,
  });
}

/** Locates within the part of a value that stands at `prefix`. */
export function within(locate: Locate, ...prefix: readonly PropertyKey[]): Locate {
  return (path, part) => locate([...prefix, ...path], part);
}

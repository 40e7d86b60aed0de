import { loadAll, YAMLException, type Schema } from "js-yaml";
import { TsdbtError, type SourceLocation } from "../errors/error.ts";
import type { Locate } from "./project.ts";
import { indexPositions, type LineAndColumn } from "./yaml-positions.ts";
import { DBT_YAML_SCHEMA } from "./yaml-schema.ts";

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
export function parseYaml(text: string, file: string, options: YamlOptions = {}): Located {
  const { schema = DBT_YAML_SCHEMA, onDuplicateKey } = options;
  const load = (lastKeyWins: boolean): unknown[] => {
    try {
      return loadAll(text, { schema, json: lastKeyWins });
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const problem = describeMistake(error, text, file);
      if (onDuplicateKey === undefined || lastKeyWins || !error.reason.includes("duplicated")) throw problem;
      onDuplicateKey(problem);
      return load(true);
    }
  };
  const [value = null, ...others] = load(false);
  if (others.some((document) => document !== null)) {
    throw new TsdbtError("project", "This file holds more than one YAML document.", {
      location: { file },
      hint: "Remove the `---` between them, or split the file.",
    });
  }
  return { value, locate: locator(text, file) };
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

import { TsdbtError } from "../../errors/error.ts";
import { fromPlain } from "../values/plain.ts";
import { toText } from "../values/text.ts";
import type { TestArguments } from "./generic-test.ts";

export function badArgument(name: string, wanted: string, example: string): TsdbtError {
  return new TsdbtError("template", `The test's argument '${name}' must be ${wanted}.`, {
    hint: `For example, ${name}: ${example}`,
  });
}

export function isGiven(value: unknown): boolean {
  return value !== undefined && value !== null;
}

/** A column, expression or relation: SQL that goes in as written. */
export function sqlArgument(value: unknown, name: string, example: string): string {
  if (typeof value === "number") return String(value);
  if (typeof value !== "string" || value.trim() === "") throw badArgument(name, "given, as SQL text", example);
  return value;
}

export function columnOf(args: TestArguments): string {
  return sqlArgument(args.column_name, "column_name", "id (or declare the test under a column)");
}

/** Takes text too, which is what `"{{ var('srid') }}"` renders to. */
export function numberArgument(value: unknown, name: string, example: string): number {
  const text = toText(fromPlain(value)).trim();
  const number = text === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(number)) throw badArgument(name, "a number", example);
  return number;
}

import type { Value } from "../values/value.ts";
import { datetimeModule } from "./datetime/module.ts";
import { pytzModule } from "./datetime/pytz.ts";
import { JINJA_GLOBALS } from "./globals.ts";
import { DBT_HELPERS } from "./helpers.ts";
import { itertoolsModule } from "./itertools.ts";
import { reModule } from "./re/module.ts";
import { Module } from "../values/native.ts";

const FUNCTIONS = new Map([...JINJA_GLOBALS, ...DBT_HELPERS].map((helper) => [helper.name, helper]));
let modules: Module | undefined;

export const BUILTIN_NAMES: readonly string[] = [...FUNCTIONS.keys(), "modules"];

/** The names that every template has, behind its own globals. */
export function builtin(name: string): Value | undefined {
  if (name !== "modules") return FUNCTIONS.get(name);
  return (modules ??= new Module("modules", {
    datetime: datetimeModule(),
    itertools: itertoolsModule(),
    pytz: pytzModule(),
    re: reModule(),
  }));
}

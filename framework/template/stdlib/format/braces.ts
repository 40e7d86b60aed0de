import { fault } from "../../values/fault.ts";
import type { Arguments } from "../../values/native.ts";
import { toAscii, toRepr, toText } from "../../values/text.ts";
import type { Value } from "../../values/value.ts";
import { formatValue } from "./spec.ts";

/** How a field such as `{0.name}` or `{0[key]}` looks into its value. */
export interface FieldAccess {
  attribute(target: Value, name: string): Value;
  item(target: Value, key: Value): Value;
}

const FIELD = /\{\{|\}\}|\{([^{}.[!:]*)((?:\.\w+|\[[^\]]+\])*)(?:!([rsa]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;
const CONVERSIONS: Readonly<Record<string, (value: Value) => string>> = { r: toRepr, s: toText, a: toAscii };
const HINT = "Write {{ and }} for braces, and give a value for each field.";

/** Python's `str.format`. */
export function formatBraces(template: string, { args, kwargs }: Arguments, access: FieldAccess): string {
  let automaticCount = 0;
  let hasNumbered = false;

  function argument(name: string): Value {
    const isNumbered = /^\d+$/.test(name);
    const index = name === "" ? automaticCount++ : isNumbered ? Number(name) : undefined;
    hasNumbered ||= isNumbered;
    if (hasNumbered && automaticCount > 0) throw fault("A format cannot mix {} with numbered fields", HINT);
    const value = index === undefined ? kwargs.get(name) : args[index];
    if (value === undefined) throw fault(`format() has no value for the field {${index ?? name}}`, HINT);
    return value;
  }

  function expand(text: string): string {
    return text.replace(FIELD, (field, name: string | undefined, path: string, conversion?: string, spec?: string) => {
      if (field.length === 1) throw fault(`Single '${field}' in a format string`, HINT);
      if (name === undefined) return field.charAt(0);
      let value = argument(name);
      for (const [, attribute, key = ""] of path.matchAll(/\.(\w+)|\[([^\]]+)\]/g)) {
        value = attribute
          ? access.attribute(value, attribute)
          : access.item(value, /^\d+$/.test(key) ? Number(key) : key);
      }
      return formatValue(CONVERSIONS[conversion ?? ""]?.(value) ?? value, expand(spec ?? ""));
    });
  }
  return expand(template);
}

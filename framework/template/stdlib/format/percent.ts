import { fault } from "../../values/fault.ts";
import { expectInt } from "../../values/native.ts";
import { mappingOf, toDict } from "../../values/sequence.ts";
import { toAscii, toRepr, toText } from "../../values/text.ts";
import { Tuple, Undefined, type Value } from "../../values/value.ts";
import { expectFloat, truncate } from "../numbers.ts";
import { formatInteger, formatReal, formatText, type Spec } from "./spec.ts";

const CONVERSION = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gs;
const TEXT_CONVERSIONS: Readonly<Record<string, (value: Value) => string>> = { s: toText, r: toRepr, a: toAscii };
const HINT = "Write %% for a percent sign, and give one value for each other %.";

function convert(value: Value, spec: Spec): string {
  const { type } = spec;
  const asText = TEXT_CONVERSIONS[type];
  if (asText || type === "c") {
    const text = asText?.(value) ?? (typeof value === "string" ? value : String.fromCodePoint(expectInt(value, "%c")));
    return formatText(text, {
      ...spec,
      precision: asText && spec.precision,
      fill: " ",
      align: spec.align === "<" ? "<" : ">",
    });
  }
  if (/[eEfFgG]/.test(type)) return formatReal(expectFloat(value, `The value for %${type}`), spec);
  if (!/[diuoxX]/.test(type)) throw fault(type ? `unsupported format character '${type}'` : "incomplete format", HINT);
  if (/[oxX]/.test(type)) expectInt(value, `The value for %${type}`);
  return formatInteger(BigInt(truncate(value, `The value for %${type}`)), spec, spec.precision);
}

/** Python's `template % operand`. */
export function formatPercent(template: string, operand: Value): string {
  const pending = operand instanceof Tuple ? [...operand.items] : [operand];
  const next = (): Value => {
    const value = pending.shift();
    if (value === undefined) throw fault("not enough arguments for format string", HINT);
    return value;
  };
  const named = (key: string): Value => {
    const value = mappingOf(operand) && toDict(operand).get(key);
    if (value === undefined) throw fault(`The format needs a mapping with the key '${key}'`);
    return value;
  };
  const amount = (digits: string): number => (digits === "*" ? expectInt(next(), "The value for *") : Number(digits));

  const text = template.replace(
    CONVERSION,
    (whole, key: string | undefined, flags: string, widthText: string, precision: string | undefined, type: string) => {
      if (whole === "%%") return "%";
      const width = amount(widthText);
      const align = flags.includes("-") || width < 0 ? "<" : flags.includes("0") ? "=" : ">";
      const spec: Spec = {
        fill: align === "=" ? "0" : " ",
        align,
        sign: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
        isAlternate: flags.includes("#"),
        width: Math.abs(width),
        grouping: "",
        precision: precision === undefined ? undefined : amount(precision),
        type,
      };
      return convert(key === undefined ? next() : named(key), spec);
    },
  );
  const mayBeUnused = Array.isArray(operand) || operand instanceof Undefined || mappingOf(operand) !== undefined;
  if (pending.length > 0 && !mayBeUnused) throw fault("not all arguments converted during string formatting", HINT);
  return text;
}

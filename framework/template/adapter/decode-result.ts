import type { Result, TextRow } from "../../database/connection.ts";
import { type ResultColumn, ResultTable } from "../objects/result-table.ts";
import { parseIsoDate, parseIsoDateTime } from "../stdlib/datetime/parse.ts";
import { TimeDelta } from "../stdlib/datetime/timedelta.ts";
import { dumpJson, parseJson } from "../stdlib/json.ts";
import { Dict } from "../values/collections.ts";
import { Decimal } from "../values/decimal.ts";
import { floatText, toText } from "../values/text.ts";
import { Float, toInt, type Value } from "../values/value.ts";

interface Decoder {
  readonly type: ResultColumn["type"];
  decode(text: string): Value;
}

const TEXT: Decoder = { type: "Text", decode: (text) => text };
const BOOLEAN: Decoder = { type: "Boolean", decode: (text) => text === "t" };
const INTEGER: Decoder = { type: "Integer", decode: (text) => toInt(BigInt(text)) };

function decimalOf(text: string): Value {
  return /\d/.test(text) ? (Decimal.parse(text) ?? text) : new Float(Number(text));
}

const NUMERIC: Decoder = { type: "Number", decode: decimalOf };
// dbt's tables hold floats as decimals too, spelled as Python prints the float.
const FLOAT: Decoder = {
  type: "Number",
  decode: (text) => decimalOf(/\d/.test(text) ? floatText(Number(text)) : text),
};
// Python has no value for `infinity` or a year BC, so those stay text.
const DATE: Decoder = { type: "Date", decode: (text) => parseIsoDate(text) ?? text };
const TIMESTAMP: Decoder = { type: "DateTime", decode: (text) => parseIsoDateTime(text) ?? text };

const DAYS_IN = { year: 365, mon: 30, day: 1 };

const INTERVAL: Decoder = {
  type: "Text",
  decode(text) {
    let days = 0;
    for (const [unit, length] of Object.entries(DAYS_IN)) {
      days += length * Number(new RegExp(`([+-]?\\d+) ${unit}`).exec(text)?.[1] ?? 0);
    }
    const [, sign = "", hours = 0, minutes = 0, seconds = 0] = /(-?)(\d+):(\d+):([\d.]+)/.exec(text) ?? [];
    const clock = Math.round((Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1e6);
    return toText(new TimeDelta(BigInt(days) * 86_400_000_000n + BigInt(sign === "-" ? -clock : clock)));
  },
};

const JSON_DOCUMENT: Decoder = {
  type: "Text",
  decode(text) {
    const value = parseJson(text);
    return Array.isArray(value) || value instanceof Dict ? dumpJson(value) : value;
  },
};

/** An array reaches a template as JSON text. */
function arrayOf(decodeItem: (text: string) => Value): Decoder {
  return {
    type: "Text",
    decode(text) {
      const open: Value[][] = [[]];
      for (const [token, quoted] of text.slice(text.indexOf("{")).matchAll(/"((?:[^"\\]|\\.)*)"|[{}]|[^{},]+/gs)) {
        if (token === "{") {
          open.push([]);
          continue;
        }
        const item =
          token === "}" ? open.pop() : token === "NULL" ? null : decodeItem(quoted?.replace(/\\(.)/gs, "$1") ?? token);
        open.at(-1)?.push(item ?? null);
      }
      return dumpJson(open[0]?.[0] ?? []);
    },
  };
}

/** By type oid. Any other type stays as Postgres prints it. */
const DECODERS = new Map<number, Decoder>(
  (
    [
      [BOOLEAN, 16],
      [INTEGER, 20, 21, 23, 26],
      [FLOAT, 700, 701],
      [NUMERIC, 1700],
      [DATE, 1082],
      [TIMESTAMP, 1114, 1184],
      [INTERVAL, 1186],
      [JSON_DOCUMENT, 114, 3802],
      [arrayOf((text) => BOOLEAN.decode(text)), 1000],
      [arrayOf((text) => INTEGER.decode(text)), 1005, 1007, 1016, 1028],
      [arrayOf((text) => new Float(Number(text))), 1021, 1022, 1231],
      [arrayOf((text) => text), 1002, 1003, 1009, 1014, 1015, 1182, 1183],
      [arrayOf((text) => text.replace(" ", "T").replace(/([+-]\d\d)$/, "$1:00")), 1115, 1185],
      [arrayOf(parseJson), 199, 3807],
    ] as const
  ).flatMap(([decoder, ...oids]) => oids.map((oid) => [oid, decoder] as const)),
);

/** A result with the Python values that dbt would hand to a template. */
export function decodeResult({ fields, rows }: Result<TextRow>): ResultTable {
  const decoders = fields.map(({ typeOid }) => DECODERS.get(typeOid) ?? TEXT);
  const uses = new Map<string, number>();
  const columns = fields.map(({ name }, index) => {
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    return { name: count === 1 ? name : `${name}_${count}`, type: (decoders[index] ?? TEXT).type };
  });
  const cells = rows.map((row) =>
    row.map((text, index) => (text === null ? null : (decoders[index] ?? TEXT).decode(text))),
  );
  return new ResultTable(columns, cells);
}

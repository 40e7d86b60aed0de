import { Dict } from "../../values/collections.ts";
import { sortBy } from "../../values/compare.ts";
import { toRepr } from "../../values/text.ts";
import { numericOf, Tuple, typeNameOf, type Value } from "../../values/value.ts";

const WIDTH = 80;

function sortedEntries(dict: Dict): [Value, Value][] {
  return sortBy([...dict.entries()], ([key]) => [numericOf(key) === undefined ? typeNameOf(key) : "int", key]);
}

function layOut(value: Value, column: number, trailing: number, width: number): string {
  const line = width === Infinity ? undefined : layOut(value, 0, 0, Infinity);
  if (line !== undefined && column + line.length + trailing <= width) return line;
  const items = value instanceof Tuple ? value.items : value;
  if (!Array.isArray(items) && !(items instanceof Dict)) return toRepr(value);

  const entries: [string, Value][] =
    items instanceof Dict
      ? sortedEntries(items).map(([key, item]) => [`${toRepr(key)}: `, item])
      : items.map((item: Value) => ["", item]);
  const [opener, closer] =
    items instanceof Dict ? ["{", "}"] : Array.isArray(value) ? ["[", "]"] : ["(", entries.length === 1 ? ",)" : ")"];
  const parts = entries.map(([label, item], at) => {
    const following = at === entries.length - 1 ? trailing + closer.length : 1;
    return label + layOut(item, column + 1 + label.length, following, width);
  });
  return opener + parts.join(width === Infinity ? ", " : `,\n${" ".repeat(column + 1)}`) + closer;
}

/** Python's `pprint.pformat`, except that long text stays on one line. */
export function prettyPrint(value: Value): string {
  return layOut(value, 0, 0, WIDTH);
}

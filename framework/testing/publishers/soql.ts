export type SocrataRow = Readonly<Record<string, unknown>>;

/** The clauses of a query, as text. */
export interface Soql {
  readonly select: string;
  readonly where?: string;
  readonly order?: string;
  readonly offset: number;
  readonly limit: number;
}

export class SoqlError extends Error {}

const COMPARISONS: Readonly<Record<string, (order: number) => boolean>> = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
};

/**
 * Runs the part of SoQL that paging needs: columns or `count(*)`, comparisons joined by `and`, and ascending order.
 * As at Socrata, `:id` does not sort as text, nulls are left out of rows, and rows have no order unless asked.
 */
export function runSoql(query: Soql, fields: readonly string[], rows: readonly SocrataRow[]): SocrataRow[] {
  const positions = new Map(rows.map((row, position) => [row[":id"], position]));

  function field(spelled: string): string {
    const name = spelled.trim().replaceAll("`", "");
    if (!fields.includes(name)) throw new SoqlError(`No such column: ${name}`);
    return name;
  }

  function compare(name: string, left: unknown, right: unknown): number {
    if (name === ":id") return (positions.get(left) ?? -1) - (positions.get(right) ?? -1);
    if (typeof right === "number") return Number(left) - right;
    if (name === ":updated_at" || name === ":created_at") return Date.parse(String(left)) - Date.parse(String(right));
    return Number(String(left) > String(right)) - Number(String(left) < String(right));
  }

  let found = rows;
  for (const condition of query.where?.split(/\s+and\s+/i) ?? []) {
    const [, spelled = "", operator = "", text, number] =
      /^\(*\s*([^\s<>=!]+)\s*([<>!]?=|[<>])\s*(?:'(.*)'|(-?[\d.]+))\s*\)*$/.exec(condition.trim()) ?? [];
    const holds = COMPARISONS[operator];
    if (!holds) throw new SoqlError(`Could not parse SoQL query: ${condition}`);
    const name = field(spelled);
    const value = text?.replaceAll("''", "'") ?? Number(number);
    found = found.filter((row) => (row[name] ?? null) !== null && holds(compare(name, row[name], value)));
  }

  const count = /^count\(\*\)(?:\s+as\s+(\w+))?$/i.exec(query.select.trim());
  if (count) return [{ [count[1] ?? "count"]: String(found.length) }];

  const order = query.order?.split(",").map(field);
  found = order
    ? found.toSorted((a, b) => order.reduce((result, name) => result || compare(name, a[name], b[name]), 0))
    : found.toReversed();
  const selected = query.select.split(",").flatMap((item) => {
    if (item.trim() === ":*") return fields.filter((name) => /^:[^@]/.test(name));
    return item.trim() === "*" ? fields.filter((name) => !/^:[^@]/.test(name)) : [field(item)];
  });
  return found
    .slice(query.offset, query.offset + query.limit)
    .map((row) =>
      Object.fromEntries(selected.flatMap((name) => ((row[name] ?? null) === null ? [] : [[name, row[name]]]))),
    );
}

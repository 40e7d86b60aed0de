import { quoteLiteral } from "../../database/quote.ts";
import { isDict } from "../../manifest/plain-data.ts";
import { fromPlain } from "../values/plain.ts";
import { toText } from "../values/text.ts";
import { badArgument, columnOf, sqlArgument } from "./arguments.ts";
import { anyRow, type BuiltInTest, rowsWhere } from "./generic-test.ts";

const QUICK_TO_SORT = "'{smallint,integer,bigint,date,timestamp,timestamptz,uuid}'::regtype[]";

/**
 * `count(distinct)` would keep a shared scan from running in parallel, so this test has no probe.
 * Alone it is several times as quick as grouping on fixed-width types, and slower on text: there it is never evaluated.
 */
export const unique: BuiltInTest = {
  parameters: ["column_name"],
  query({ from }, args) {
    const column = columnOf(args);
    return {
      failingRows: `select ${column} as unique_field, count(*) as n_records
from ${from}
where ${column} is not null
  and case when pg_typeof((select ${column} from ${from} limit 0)) = any (${QUICK_TO_SORT})
    then (select count(${column}) > count(distinct ${column}) from ${from}) else true end
group by ${column}
having count(*) > 1`,
    };
  },
};

export const notNull: BuiltInTest = {
  parameters: ["column_name"],
  query(subject, args) {
    const column = columnOf(args);
    return rowsWhere(subject, subject.storeFailures ? "*" : column, `${column} is null`);
  },
};

/** A YAML value as a template would print it. */
function printValue(value: unknown): string {
  if (Array.isArray(value) || isDict(value)) throw badArgument("values", "a list of single values", "[open, closed]");
  return toText(fromPlain(value));
}

/** dbt escapes nothing, so its users double their apostrophes by hand. Both spellings work. */
function quoteValue(text: string): string {
  const isEscaped = !text.replaceAll("''", "").includes("'");
  return quoteLiteral(isEscaped ? text.replaceAll("''", "'") : text);
}

export const acceptedValues: BuiltInTest = {
  parameters: ["column_name", "values", "quote"],
  query(subject, args) {
    const column = columnOf(args);
    const { values, quote = true } = args;
    if (!Array.isArray(values) || values.length === 0) {
      throw badArgument("values", "a list of at least one value", "[open, closed]");
    }
    const accepted = values.map(printValue).map((text) => (quote ? quoteValue(text) : text));
    const fails = `(${column}) not in (${accepted.join(", ")})`;
    return {
      failingRows: `select ${column} as value_field, count(*) as n_records\nfrom ${subject.from}\nwhere ${fails}\ngroup by 1`,
      probe: anyRow(subject, fails),
    };
  },
};

export const relationships: BuiltInTest = {
  parameters: ["column_name", "to", "field"],
  query({ from }, args) {
    const column = columnOf(args);
    const parent = sqlArgument(args.to, "to", "ref('customers')");
    const field = sqlArgument(args.field, "field", "customer_id");
    return {
      failingRows: `select from_field
from (select ${column} as from_field from ${from}) as child
where from_field is not null
  and not exists (
    select from (select ${field} as to_field from ${parent}) as parent
    where parent.to_field = child.from_field
  )`,
    };
  },
};

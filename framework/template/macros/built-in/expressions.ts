import { isSet, textList } from "../../objects/arguments.ts";
import { toText } from "../../values/text.ts";
import { type BuiltInMacro, type BuiltInMacros, dispatched, forPostgres, print } from "./define.ts";

// Where dbt's macro has white space around it so does ours, since templates rely on it to keep words apart.

/** A macro that is one SQL function of the same arguments. */
function sqlFunction(name: string, parameters: readonly string[], define = dispatched, margin = ""): BuiltInMacro {
  return define(parameters, (values) => `${margin}${name}(${values.map(toText).join(", ")})${margin}`);
}

const constant = (text: string): BuiltInMacro => dispatched([], () => text);
const cast = dispatched(["field", "type"], ([field, type]) => print` cast(${field} as ${type}) `);

/** dbt's cross-database macros for types, text and arrays. */
export const EXPRESSION_MACROS: BuiltInMacros = {
  type_string: constant("TEXT"),
  type_timestamp: constant("timestamp"),
  type_float: constant("float"),
  type_numeric: constant("numeric(28,6)"),
  type_bigint: constant("bigint"),
  type_int: constant("integer"),
  type_boolean: constant("boolean"),
  except: constant(" except "),
  intersect: constant(" intersect "),
  cast,
  safe_cast: cast,
  cast_bool_to_text: dispatched(["field"], ([field]) => print` cast(${field} as TEXT) `),
  equals: forPostgres(["expr1", "expr2"], ([left, right]) => print`(${left} = ${right})`),
  concat: dispatched(["fields"], ([fields]) => textList(fields).join(" || ")),
  hash: dispatched(["field"], ([field]) => print`md5(cast(${field} as TEXT))`),
  string_literal: dispatched(["value"], ([value]) => print`'${value}'`),
  escape_single_quotes: dispatched(["expression"], ([text]) => toText(text).replaceAll("'", "''")),
  length: sqlFunction("length", ["expression"], dispatched, " "),
  replace: sqlFunction("replace", ["field", "old_chars", "new_chars"], dispatched, " "),
  right: sqlFunction("right", ["string_text", "length_expression"], dispatched, " "),
  position: dispatched(["substring_text", "string_text"], ([part, text]) => print` position(${part} in ${text}) `),
  split_part: forPostgres(["string_text", "delimiter_text", "part_number"], ([text, delimiter, part]) => {
    // Before Postgres 14 a negative position is an error.
    const count = print`greatest(cardinality(string_to_array(${text}, ${delimiter})), 1)`;
    const position = typeof part === "number" && part < 0 ? `${count} - ${-part - 1}` : part;
    return print` split_part(${text}, ${delimiter}, ${position}) `;
  }),
  any_value: sqlFunction("min", ["expression"], forPostgres),
  bool_or: sqlFunction("bool_or", ["expression"]),
  listagg: forPostgres(
    ["measure", "delimiter_text?", "order_by_clause?", "limit_num?"],
    ([measure, delimiter = "','", order, limit]) => {
      const ordering = isSet(order) ? print` ${order}` : "";
      return isSet(limit)
        ? print`array_to_string((array_agg(${measure}${ordering}))[1:${limit}], ${delimiter})`
        : print` string_agg(${measure}, ${delimiter}${ordering})`;
    },
    { delimiter_text: "','" },
  ),
  array_append: sqlFunction("array_append", ["array", "new_element"]),
  array_concat: sqlFunction("array_cat", ["array_1", "array_2"]),
  array_construct: dispatched(
    ["inputs?", "data_type?"],
    ([inputs, type = "integer"]) =>
      isSet(inputs) ? ` array[${textList(inputs).join(", ")}] ` : print` array[]::${type}[] `,
    { inputs: [], data_type: "integer" },
  ),
};

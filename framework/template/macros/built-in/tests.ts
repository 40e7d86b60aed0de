import type { TestQuery } from "../../../build/tests/test-query.ts";
import { type Context, contextOf } from "../../context/context.ts";
import type { BuiltInTest } from "../../generic-tests/generic-test.ts";
import { GENERIC_TESTS } from "../../generic-tests/index.ts";
import { entriesOf } from "../../objects/arguments.ts";
import { Relation } from "../../objects/relation.ts";
import { Dict } from "../../values/collections.ts";
import { sequenceOf } from "../../values/sequence.ts";
import { toText } from "../../values/text.ts";
import { HostObject, Undefined, type Value } from "../../values/value.ts";
import { type BuiltInMacros, dispatched, print } from "./define.ts";

/** Plain data, in which a relation, a float or a date is its printed text. */
function printed(value: Value): unknown {
  if (value instanceof Undefined) throw value.toError();
  if (value instanceof Dict) return Object.fromEntries(entriesOf(value).map(([key, item]) => [key, printed(item)]));
  return sequenceOf(value)?.map(printed) ?? (value instanceof HostObject ? toText(value) : value);
}

/** A tested relation with the test's `where` applied. */
export function filtered({ config }: Context, relation: Value): Value {
  const where = config?.where;
  return typeof where === "string" && where !== ""
    ? print`(select * from ${relation} where ${where}) dbt_subquery`
    : relation;
}

export function builtInTestQuery(
  test: BuiltInTest,
  context: Context,
  { model, relation }: { readonly model: Value; readonly relation: Value },
  args: readonly (Value | undefined)[],
): TestQuery {
  const subject = {
    from: toText(model),
    relation: relation instanceof Relation ? relation.render() : toText(relation),
    storeFailures: Boolean(context.config?.store_failures ?? context.invocation.flags.storeFailures),
  };
  const given = test.parameters.flatMap((name, index) => {
    const value = args[index];
    return value === undefined || value === null ? [] : [[name, printed(value)] as const];
  });
  return test.query(subject, Object.fromEntries(given));
}

/** The built-in generic tests as macros, for templates that call or replace them. */
export const TEST_MACROS: BuiltInMacros = {
  get_where_subquery: dispatched(["relation"], ([relation], call) => filtered(contextOf(call), relation)),
  ...Object.fromEntries(
    Array.from(GENERIC_TESTS, ([name, test]) => [
      `test_${name}`,
      dispatched(
        ["model", ...test.parameters.map((parameter) => `${parameter}?`)],
        ([model, ...args], call) => {
          const context = contextOf(call);
          return context.session ? builtInTestQuery(test, context, { model, relation: model }, args).failingRows : "";
        },
        { quote: true },
      ),
    ]),
  ),
};

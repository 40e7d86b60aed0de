import { COMPARISONS, equals } from "../values/compare.ts";
import { Decimal } from "../values/decimal.ts";
import { fault } from "../values/fault.ts";
import { type Method, method } from "../values/native.ts";
import { iterableOf, mappingOf, sequenceOf } from "../values/sequence.ts";
import { toText } from "../values/text.ts";
import { Float, HostObject, isInt, numericOf, Undefined, type Value } from "../values/value.ts";
import { operate } from "./operators.ts";
import { CASE_TESTS } from "./strings.ts";

export type Test = Method<Value, boolean>;

function comparison(operator: keyof typeof COMPARISONS): Test {
  return method(["other"], COMPARISONS[operator]);
}

function isSequence(value: Value): boolean {
  return typeof value === "string" || (sequenceOf(value) ?? mappingOf(value)) !== undefined;
}

/** Jinja's tests, but for `filter` and `test`, which ask about the tables themselves. */
export const VALUE_TESTS: Readonly<Record<string, Test>> = {
  ...Object.fromEntries((["==", "!=", "<", "<=", ">", ">=", "in"] as const).map((name) => [name, comparison(name)])),
  boolean: method([], (value) => typeof value === "boolean"),
  callable: method([], (value) => value instanceof Undefined || (value instanceof HostObject && "call" in value)),
  defined: method([], (value) => !(value instanceof Undefined)),
  divisibleby: method(["num"], (value, divisor) => equals(operate("%", value, divisor), 0)),
  eq: comparison("=="),
  equalto: comparison("=="),
  escaped: () => {
    throw fault("The test 'escaped' is not supported: text does not remember being escaped");
  },
  even: method([], (value) => equals(operate("%", value, 2), 0)),
  false: method([], (value) => value === false),
  float: method([], (value) => value instanceof Float),
  ge: comparison(">="),
  greaterthan: comparison(">"),
  gt: comparison(">"),
  integer: method([], (value) => isInt(value)),
  iterable: method([], (value) => iterableOf(value) !== undefined),
  le: comparison("<="),
  lessthan: comparison("<"),
  lower: method([], (value) => CASE_TESTS.isLower(toText(value))),
  lt: comparison("<"),
  mapping: method([], (value) => mappingOf(value) !== undefined),
  ne: comparison("!="),
  none: method([], (value) => value === null),
  number: method([], (value) => numericOf(value) !== undefined || value instanceof Decimal),
  odd: method([], (value) => equals(operate("%", value, 2), 1)),
  sameas: method(["other"], (value, other) => value === other),
  sequence: method([], isSequence),
  string: method([], (value) => typeof value === "string"),
  true: method([], (value) => value === true),
  undefined: method([], (value) => value instanceof Undefined),
  upper: method([], (value) => CASE_TESTS.isUpper(toText(value))),
};

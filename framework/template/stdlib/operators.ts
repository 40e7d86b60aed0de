import { PySet } from "../values/collections.ts";
import { absolute, Decimal, floorDivide } from "../values/decimal.ts";
import { fault } from "../values/fault.ts";
import { checkIntegerBits, checkItemCount, checkTextLength } from "../values/limits.ts";
import {
  type ArithmeticOperator,
  Float,
  HostObject,
  numericOf,
  toInt,
  Tuple,
  typeNameOf,
  Undefined,
  type Value,
  wrongType,
} from "../values/value.ts";
import { TimeDelta } from "./datetime/timedelta.ts";
import { formatPercent } from "./format/percent.ts";

/** A remainder with the sign of the divisor. */
function modulo(left: number, right: number): number {
  const remainder = left % right;
  if (remainder === 0) return right < 0 ? -0 : 0;
  return remainder < 0 === right < 0 ? remainder : remainder + right;
}

function floatPower(base: number, exponent: number): number {
  if (base === 0 && exponent < 0) throw fault("0.0 cannot be raised to a negative power");
  if (base < 0 && !Number.isInteger(exponent)) throw fault("Complex numbers are not supported");
  // Parsing is exact, where `10 ** -5` is not.
  const power = base === 10 && Number.isSafeInteger(exponent) ? Number(`1e${exponent}`) : base ** exponent;
  if (Number.isFinite(base) && Math.abs(power) === Infinity) throw fault("This power is too large for a float");
  return power;
}

const FLOAT_OPERATIONS: Readonly<Record<ArithmeticOperator, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "//": (left, right) => Math.round((left - modulo(left, right)) / right) || Math.trunc(left / right),
  "%": modulo,
  "**": floatPower,
};

function bitsOf(whole: bigint): number {
  return absolute(whole).toString(16).length * 4;
}

function operateOnInts(operator: Exclude<ArithmeticOperator, "/">, left: bigint, right: bigint): bigint {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      checkIntegerBits(bitsOf(left) + bitsOf(right));
      return left * right;
    case "//":
      return floorDivide(left, right);
    case "%":
      return left - floorDivide(left, right) * right;
    case "**":
      if (absolute(left) > 1n) checkIntegerBits(bitsOf(left) * Number(right));
      return left ** right;
  }
}

function repeat(sequence: Value, times: Value): Value | undefined {
  if (typeof times !== "number" && typeof times !== "boolean") return undefined;
  const count = Math.max(0, Number(times));
  if (typeof sequence === "string") {
    checkTextLength(sequence.length * count);
    return sequence.repeat(count);
  }
  const items = sequence instanceof Tuple ? sequence.items : sequence;
  if (!Array.isArray(items)) return undefined;
  checkItemCount(items.length * count);
  const repeated = Array.from({ length: items.length * count }, (_, index): Value => items[index % items.length]);
  return sequence instanceof Tuple ? new Tuple(repeated) : repeated;
}

function concatenate(left: Value, right: Value): Value | undefined {
  if (typeof left === "string" && typeof right === "string") {
    checkTextLength(left.length + right.length);
    return left + right;
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    checkItemCount(left.length + right.length);
    return left.concat(right);
  }
  if (!(left instanceof Tuple && right instanceof Tuple)) return undefined;
  checkItemCount(left.items.length + right.items.length);
  return new Tuple([...left.items, ...right.items]);
}

function operateOnCollections(operator: ArithmeticOperator, left: Value, right: Value): Value | undefined {
  if (operator === "+") return concatenate(left, right);
  if (operator === "*") return repeat(left, right) ?? repeat(right, left);
  if (operator === "%" && typeof left === "string") return formatPercent(left, right);
  if (operator !== "-" || !(left instanceof PySet && right instanceof PySet)) return undefined;
  return new PySet(left.iterate().filter((item) => !right.contains(item)));
}

/** Python's binary arithmetic. */
export function operate(operator: ArithmeticOperator, left: Value, right: Value): Value {
  const [a, b] = [numericOf(left), numericOf(right)];
  if (a !== undefined && b !== undefined) {
    if (b === 0 && (operator === "/" || operator === "//" || operator === "%")) throw fault("division by zero");
    if (left instanceof Float || right instanceof Float || operator === "/" || (operator === "**" && b < 0)) {
      return new Float(FLOAT_OPERATIONS[operator](Number(a), Number(b)));
    }
    return toInt(operateOnInts(operator, BigInt(a), BigInt(b)));
  }
  const result =
    operateOnCollections(operator, left, right) ??
    (left instanceof HostObject ? left.operate?.(operator, right, false) : undefined) ??
    (right instanceof HostObject ? right.operate?.(operator, left, true) : undefined);
  if (result !== undefined) return result;
  const hasText = typeof left === "string" || typeof right === "string";
  throw wrongType(
    left instanceof Undefined ? left : right,
    `unsupported operand types for ${operator}: '${typeNameOf(left)}' and '${typeNameOf(right)}'`,
    hasText ? "Join text with ~, or make a number of it with `| int` or `| float`." : undefined,
  );
}

export function applySign(sign: "+" | "-", value: Value): Value {
  if (numericOf(value) === undefined && !(value instanceof Decimal || value instanceof TimeDelta)) {
    throw wrongType(value, `bad operand type for unary ${sign}: '${typeNameOf(value)}'`);
  }
  return operate("*", value, sign === "-" ? -1 : 1);
}

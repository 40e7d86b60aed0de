import { fault } from "./fault.ts";
import { checkIntegerBits } from "./limits.ts";
import { type ArithmeticOperator, Float, HostObject, numericOf, type Value } from "./value.ts";

/** Python's default, in significant digits. */
const PRECISION = 28;

export function absolute(whole: bigint): bigint {
  return whole < 0n ? -whole : whole;
}

function powerOfTen(exponent: number): bigint {
  checkIntegerBits(exponent * Math.log2(10));
  return 10n ** BigInt(exponent);
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

/** The nearest whole quotient, and the even one on a tie. */
export function roundDivide(dividend: bigint, divisor: bigint): bigint {
  const floor = floorDivide(dividend, divisor);
  const excess = absolute(2n * (dividend - floor * divisor)) - absolute(divisor);
  return excess > 0n || (excess === 0n && floor % 2n !== 0n) ? floor + 1n : floor;
}

/** Python's Decimal, `coefficient * 10 ** exponent`. Unlike the decimal libraries, it keeps trailing zeros. */
export class Decimal extends HostObject {
  readonly typeName = "Decimal";
  readonly coefficient: bigint;
  readonly exponent: number;

  constructor(coefficient: bigint, exponent = 0) {
    super();
    this.coefficient = coefficient;
    this.exponent = exponent;
  }

  /** From a number as Postgres prints it. NaN and the infinities become floats. */
  static parse(text: string): Decimal | Float {
    const [, whole, fraction = "", power = "0"] = /^([+-]?\d+)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
    if (whole === undefined) return new Float(Number(text));
    return new Decimal(BigInt(whole + fraction), Number(power) - fraction.length);
  }

  /** The exact value of an int or a finite float. */
  static from(number: number | bigint): Decimal {
    if (typeof number === "bigint") return new Decimal(number);
    let [scaled, doublings] = [number, 0];
    for (; !Number.isInteger(scaled); doublings++) scaled *= 2;
    return new Decimal(BigInt(scaled) * 5n ** BigInt(doublings), 0 - doublings);
  }

  get digits(): string {
    return absolute(this.coefficient).toString();
  }

  /** The power of ten of the first digit. */
  get magnitude(): number {
    return this.coefficient === 0n ? 0 : this.exponent + this.digits.length - 1;
  }

  /** Rounded, half to even, or padded, so that the last digit is worth `10 ** exponent`. */
  rescale(exponent: number): Decimal {
    const shift = this.exponent - exponent;
    const factor = powerOfTen(Math.abs(shift));
    return new Decimal(shift >= 0 ? this.coefficient * factor : roundDivide(this.coefficient, factor), exponent);
  }

  withDigits(count: number): Decimal {
    const rounded = this.rescale(this.magnitude - count + 1);
    return rounded.digits.length > count ? rounded.rescale(rounded.exponent + 1) : rounded;
  }

  truncate(): bigint {
    return this.exponent >= 0 ? this.rescale(0).coefficient : this.coefficient / powerOfTen(-this.exponent);
  }

  toNumber(): number {
    return Number(`${this.coefficient}e${this.exponent}`);
  }

  /** Without sign or exponent. */
  toFixedText(): string {
    if (this.exponent >= 0) return this.rescale(0).digits;
    const digits = this.digits.padStart(1 - this.exponent, "0");
    return `${digits.slice(0, this.exponent)}.${digits.slice(this.exponent)}`;
  }

  override toText(): string {
    const sign = this.coefficient < 0n ? "-" : "";
    const { digits, exponent } = this;
    const power = exponent + digits.length - 1;
    if (exponent <= 0 && power >= -6) return sign + this.toFixedText();
    return `${sign}${new Decimal(this.coefficient, 1 - digits.length).toFixedText()}E${power < 0 ? "" : "+"}${power}`;
  }

  override toRepr(): string {
    return `Decimal('${this.toText()}')`;
  }

  toJSON(): number {
    return this.toNumber();
  }

  override isTruthy(): boolean {
    return this.coefficient !== 0n;
  }

  override compare(other: Value): number | undefined {
    const number = numericOf(other);
    if (typeof number === "number" && !Number.isFinite(number)) return -number;
    const decimal = number === undefined ? other : Decimal.from(number);
    if (!(decimal instanceof Decimal)) return undefined;
    const [ours, theirs] = align(this, decimal);
    return Number(ours - theirs);
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override hashKey(): string {
    if (this.equals(this.truncate())) return String(this.truncate());
    return (this.coefficient < 0n ? "-" : "") + this.toFixedText().replace(/0+$/, "");
  }

  override operate(operator: ArithmeticOperator, other: Value, isReflected: boolean): Value | undefined {
    const whole = other instanceof Float ? undefined : numericOf(other);
    const operand = whole === undefined ? other : Decimal.from(whole);
    if (!(operand instanceof Decimal)) return undefined;
    const exact = isReflected ? calculate(operator, operand, this) : calculate(operator, this, operand);
    return exact.digits.length > PRECISION ? exact.withDigits(PRECISION) : exact;
  }
}

function align(left: Decimal, right: Decimal): [bigint, bigint, number] {
  const exponent = Math.min(left.exponent, right.exponent);
  return [left.rescale(exponent).coefficient, right.rescale(exponent).coefficient, exponent];
}

function divide(left: Decimal, right: Decimal): Decimal {
  const ideal = left.exponent - right.exponent;
  const extra = PRECISION + right.digits.length + 1;
  const scaled = left.coefficient * powerOfTen(extra);
  let [quotient, exponent] = [scaled / right.coefficient, ideal - extra];
  // One more digit marks an inexact quotient, so that rounding never mistakes it for a tie.
  if (scaled % right.coefficient !== 0n) return new Decimal(quotient * 10n + (quotient < 0n ? -1n : 1n), exponent - 1);
  for (; exponent < ideal && quotient % 10n === 0n; exponent++) quotient /= 10n;
  return new Decimal(quotient, exponent);
}

function raise(base: Decimal, power: Decimal): Decimal {
  const whole = power.truncate();
  if (!power.equals(whole)) throw fault("A Decimal's power must be a whole number", "Convert both with `| float`.");
  checkIntegerBits(base.digits.length * Math.log2(10) * Number(absolute(whole)));
  const raised = new Decimal(base.coefficient ** absolute(whole), base.exponent * Number(absolute(whole)));
  return whole < 0n ? calculate("/", new Decimal(1n), raised) : raised;
}

function calculate(operator: ArithmeticOperator, left: Decimal, right: Decimal): Decimal {
  if (operator === "*") return new Decimal(left.coefficient * right.coefficient, left.exponent + right.exponent);
  if (operator === "**") return raise(left, right);
  const [a, b, exponent] = align(left, right);
  if (operator === "+" || operator === "-") return new Decimal(operator === "+" ? a + b : a - b, exponent);
  if (b === 0n) throw fault("division by zero");
  if (operator === "/") return divide(left, right);
  return operator === "//" ? new Decimal(a / b) : new Decimal(a % b, exponent);
}

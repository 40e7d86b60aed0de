import { absolute, Decimal, floorDivide, roundDivide } from "../../values/decimal.ts";
import { fault } from "../../values/fault.ts";
import { native, ownEntry } from "../../values/native.ts";
import { type ArithmeticOperator, Float, HostObject, numericOf, toInt, type Value } from "../../values/value.ts";
import { DAY, fieldsOf, floorTo, padded, SECOND } from "./calendar.ts";

/** An int or float as an exact fraction. */
export function fractionOf(value: Value): [bigint, bigint] | undefined {
  const number = numericOf(value);
  if (number === undefined) return undefined;
  if (!Number.isFinite(Number(number))) throw fault("A length of time must be finite");
  const { coefficient, exponent } = Decimal.from(number);
  return [coefficient, 10n ** BigInt(-exponent)];
}

function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw fault("division by zero");
  return divisor;
}

export class TimeDelta extends HostObject {
  readonly typeName = "timedelta";
  readonly microseconds: bigint;

  constructor(microseconds: bigint) {
    super();
    if (absolute(microseconds) >= 1_000_000_000n * DAY) throw fault("A timedelta holds at most 999999999 days");
    this.microseconds = microseconds;
  }

  private parts(): { days: number; seconds: number; microseconds: number } {
    const rest = this.microseconds - floorTo(this.microseconds, DAY);
    const days = Number(floorDivide(this.microseconds, DAY));
    return { days, seconds: Number(rest / SECOND), microseconds: Number(rest % SECOND) };
  }

  override getAttribute(name: string): Value | undefined {
    if (name === "total_seconds") return native(name, [], () => new Float(Number(this.microseconds) / 1e6));
    return ownEntry(this.parts(), name);
  }

  override toText(): string {
    const { days } = this.parts();
    const { hour, minute, second, microsecond } = fieldsOf(this.microseconds % DAY);
    const clock = `${hour}:${padded(minute)}:${padded(second)}${microsecond ? `.${padded(microsecond, 6)}` : ""}`;
    return days === 0 ? clock : `${days} day${Math.abs(days) === 1 ? "" : "s"}, ${clock}`;
  }

  override toRepr(): string {
    const parts = Object.entries(this.parts()).filter(([, amount]) => amount !== 0);
    return `datetime.timedelta(${parts.map((part) => part.join("=")).join(", ") || 0})`;
  }

  toJSON(): string {
    return this.toText();
  }

  override isTruthy(): boolean {
    return this.microseconds !== 0n;
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.microseconds - other.microseconds) : undefined;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override hashKey(): string {
    return this.toRepr();
  }

  override operate(operator: ArithmeticOperator, other: Value, isReflected: boolean): Value | undefined {
    if (isReflected && operator !== "*") return undefined;
    const ours = this.microseconds;
    if (other instanceof TimeDelta) {
      const theirs = other.microseconds;
      if (operator === "+" || operator === "-") return new TimeDelta(operator === "+" ? ours + theirs : ours - theirs);
      if (operator === "/") return new Float(Number(ours) / Number(nonZero(theirs)));
      if (operator === "//") return toInt(floorDivide(ours, nonZero(theirs)));
      return operator === "%" ? new TimeDelta(ours - floorTo(ours, nonZero(theirs))) : undefined;
    }
    const [top, bottom] = fractionOf(other) ?? [];
    if (top === undefined || bottom === undefined) return undefined;
    if (operator === "*") return new TimeDelta(roundDivide(ours * top, bottom));
    if (operator === "/") return new TimeDelta(roundDivide(ours * bottom, nonZero(top)));
    return operator === "//" && !(other instanceof Float) ? new TimeDelta(floorDivide(ours, nonZero(top))) : undefined;
  }
}

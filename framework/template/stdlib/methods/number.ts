import { NamedTuple } from "../../values/collections.ts";
import { absolute, Decimal } from "../../values/decimal.ts";
import { fault } from "../../values/fault.ts";
import { bindMethod, method, type Methods, ownEntry } from "../../values/native.ts";
import { Float, toInt, Tuple, type Value } from "../../values/value.ts";

function binaryDigits(whole: bigint): string {
  return whole === 0n ? "" : absolute(whole).toString(2);
}

const INT_METHODS: Methods<bigint> = {
  as_integer_ratio: method([], (whole) => new Tuple([toInt(whole), 1])),
  bit_count: method([], (whole) => binaryDigits(whole).replaceAll("0", "").length),
  bit_length: method([], (whole) => binaryDigits(whole).length),
  conjugate: method([], (whole) => toInt(whole)),
};

const FLOAT_METHODS: Methods<Float> = {
  as_integer_ratio: method([], ({ value }) => {
    if (!Number.isFinite(value)) throw fault("cannot convert an infinity or NaN to a ratio");
    const { coefficient, exponent } = Decimal.from(value);
    return new Tuple([toInt(coefficient / 5n ** BigInt(-exponent)), toInt(2n ** BigInt(-exponent))]);
  }),
  conjugate: method([], (float) => float),
  is_integer: method([], ({ value }) => Number.isInteger(value)),
};

export const DECIMAL_METHODS: Methods<Decimal> = {
  adjusted: method([], ({ digits, exponent }) => digits.length + exponent - 1),
  as_tuple: method([], ({ coefficient, digits, exponent }) => {
    const fields = { sign: Number(coefficient < 0n), digits: new Tuple(Array.from(digits, Number)), exponent };
    return new NamedTuple(fields, "DecimalTuple");
  }),
  is_finite: method([], () => true),
  is_infinite: method([], () => false),
  is_nan: method([], () => false),
  is_signed: method([], ({ coefficient }) => coefficient < 0n),
  is_zero: method([], (decimal) => !decimal.isTruthy()),
  normalize: method([], ({ coefficient, exponent, digits }) => {
    const zeros = digits.length - digits.replace(/0+$/, "").length;
    return coefficient === 0n ? new Decimal(0n) : new Decimal(coefficient, exponent).rescale(exponent + zeros);
  }),
  quantize: method(["exp"], (decimal, like) => decimal.rescale(like instanceof Decimal ? like.exponent : 0)),
  to_integral_value: method([], (decimal) => decimal.rescale(Math.max(0, decimal.exponent))),
};

export function intAttribute(whole: bigint, name: string): Value | undefined {
  const fields = { real: toInt(whole), imag: 0, numerator: toInt(whole), denominator: 1 };
  return ownEntry(fields, name) ?? bindMethod(INT_METHODS, whole, name);
}

export function floatAttribute(float: Float, name: string): Value | undefined {
  return ownEntry({ real: float, imag: new Float(0) }, name) ?? bindMethod(FLOAT_METHODS, float, name);
}

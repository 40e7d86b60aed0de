import { fault } from "./fault.ts";

/** Far above what real projects need, and low enough that a runaway template stops within seconds. */
export const LIMITS = {
  macroDepth: 150,
  syntaxDepth: 100,
  /** The same as in Jinja's sandbox. */
  rangeItems: 100_000,
  /** Loop iterations and macro calls in one render. */
  steps: 5_000_000,
  collectionItems: 5_000_000,
  textLength: 64_000_000,
  integerBits: 100_000,
} as const;

export function pastLimit(what: string, limit: number, unit: string): Error {
  return fault(
    `${what} is past the limit of ${limit.toLocaleString("en-US")} ${unit}`,
    "Look for a loop or a recursion that never ends, or move this work into SQL.",
  );
}

export function checkTextLength(length: number): void {
  if (length > LIMITS.textLength) throw pastLimit("This text", LIMITS.textLength, "characters");
}

export function checkItemCount(count: number): void {
  if (count > LIMITS.collectionItems) throw pastLimit("This collection", LIMITS.collectionItems, "items");
}

export function checkIntegerBits(bits: number): void {
  if (bits > LIMITS.integerBits) throw pastLimit("This number", LIMITS.integerBits, "bits");
}

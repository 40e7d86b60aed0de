import * as z from "zod";

/** A setting that takes one value or a list of them. */
export function oneOrMany<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => (Array.isArray(value) ? [...new Set(value)] : [value]), z.array(item).min(1));
}

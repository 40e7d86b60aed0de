import * as z from "zod";
import { oneOrMany } from "../one-or-many.ts";
import { LAYERS } from "./layers.ts";

// YAML reads a bare 031 as the octal number 25, so a number that could have had a leading zero is refused.
function fips(pattern: RegExp, example: string): z.ZodType<string> {
  const error = `Write a FIPS code in quotes, such as "${example}".`;
  return z.union([z.string(), z.int().transform(String)], { error }).pipe(z.string().regex(pattern, { error }));
}

export const settings = z.strictObject({
  layer: z.preprocess(
    (name) => (typeof name === "string" ? name.toLowerCase().replace(/^(zcta|tabblock)\d+$/, "$1") : name),
    z.enum(LAYERS),
  ),
  vintage: oneOrMany(
    z.coerce
      .number()
      .int()
      .refine((year) => year === 2000 || year >= 2010, "Vintages are 2000, and 2010 and later."),
  ),
  state: oneOrMany(fips(/^\d\d$/, "06")).optional(),
  county: oneOrMany(fips(/^\d{3}(\d\d)?$/, "031")).optional(),
  resolution: z.enum(["500k", "5m", "20m"]).optional(),
  url: z.url({ protocol: /^https?$/ }).default("https://www2.census.gov/geo/tiger"),
  archive: z.string().min(1).optional(),
});

export type Settings = z.infer<typeof settings>;

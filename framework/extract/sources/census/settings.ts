import * as z from "zod";
import { oneOrMany } from "../one-or-many.ts";

const name = z.string().regex(/^\w+$/, "must be a code such as B19013 or B19013_001E");
// Unquoted, YAML reads 031 as the octal number 25.
const placeCode = z
  .string('must be in quotes, as in "031", to keep its leading zeros')
  .regex(/^(\*|\w+)$/, 'must be a code such as "031", or "*"');

export const censusSettings = z
  .strictObject({
    url: z.url({ protocol: /^https?$/ }).default("https://api.census.gov"),
    dataset: z
      .string()
      .regex(/^\w+(\/\w+)*$/, "must be a path such as acs/acs5")
      .default("acs/acs5"),
    vintage: oneOrMany(z.coerce.number().int().min(1900).max(2200)),
    groups: oneOrMany(name).optional(),
    variables: oneOrMany(name).optional(),
    geography: z.string().regex(/^[^:]+$/, "must be a level such as tract; give codes under `within`"),
    within: z.record(z.string(), oneOrMany(placeCode)).default({}),
    api_key: z.string().optional(),
  })
  .refine((settings) => Boolean(settings.groups ?? settings.variables), "needs `groups` or `variables`");

export type CensusSettings = z.infer<typeof censusSettings>;

export function datasetUrl(settings: CensusSettings, vintage: number): string {
  return `${settings.url.replace(/(\/data)?\/*$/, "")}/data/${vintage}/${settings.dataset}`;
}

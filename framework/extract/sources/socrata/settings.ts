import * as z from "zod";

export const socrataSettings = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "must be the portal's address, such as https://data.cityofchicago.org" }),
  dataset: z.string().regex(/^[a-z0-9]{4}-[a-z0-9]{4}$/, "must be a dataset's id, such as hgdw-64h3"),
  // YAML reads an unquoted version as a number.
  api: z.preprocess((value) => Number(value).toFixed(1), z.enum(["2.1", "3.0"])).default("2.1"),
  app_token: z
    .string()
    .nullish()
    .transform((token) => token || undefined),
  where: z.string().min(1).optional(),
  incremental: z.boolean().default(false),
  page_size: z.int().min(1).default(10_000),
  srid: z.int().min(1).default(4326),
});

export type SocrataSettings = z.infer<typeof socrataSettings>;

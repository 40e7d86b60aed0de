import { TsdbtError, z } from "tsdbt";
import type { ValuerSettings } from "./valuer.ts";

const sql = z.string().min(1);

/** A valuation's config. docs/philadelphia.md explains the keys; each text is SQL over one row of the input. */
const inputsSchema = z.strictObject({
  id: sql,
  price: sql,
  date: sql,
  longitude: sql,
  latitude: sql,
  traits: z.array(sql).default([]),
  numbers: z.array(sql).default([]),
  categories: z.array(sql).default([]),
  deed: sql.default("null"),
  official_value: sql.default("null"),
  unvalued_reason: sql.default("null"),
  as_of: sql.default("current_date"),
  min_price: z.number().positive().default(10_000),
  years: z.number().positive().default(5),
  coverage: z.number().gt(0).lt(1).default(0.8),
  seed: z.int().default(1),
  hold_out: z
    .union([
      z.strictObject({ where: sql }),
      z.strictObject({ one_in: z.int().min(2) }),
      z.strictObject({ folds: z.int().min(2).max(20) }),
    ])
    .default({ folds: 5 }),
});

export type Inputs = z.infer<typeof inputsSchema>;

/** The names of columns that an expression may read: all its words but functions, types and quoted text. */
function namesIn(expression: string): string[] {
  const bare = expression.toLowerCase().replaceAll(/'[^']*'|::\s*\w+|\w+\s*\(|\bnull\b/g, " ");
  return bare.match(/\b[a-z_]\w*/g) ?? [];
}

export function parseInputs(valuation: unknown): Inputs {
  const { data: inputs, error } = inputsSchema.safeParse(valuation);
  if (error) throw new TsdbtError("usage", `The valuation's config is not valid.\n${z.prettifyError(error)}`);
  const answers = new Set([inputs.price, inputs.official_value].flatMap(namesIn));
  for (const feature of [...inputs.traits, ...inputs.numbers, ...inputs.categories]) {
    const leak = namesIn(feature).find((name) => answers.has(name));
    if (leak !== undefined)
      throw new TsdbtError(
        "usage",
        `The feature '${feature}' reads '${leak}', which holds a price or official value.`,
        {
          hint: "Take it out of the valuation's config. A model that sees the answer only seems accurate.",
        },
      );
  }
  return inputs;
}

/** The inputs under a model's `meta.valuation`. */
export function inputsOf(config: Readonly<Record<string, unknown>>): Inputs {
  return parseInputs((config.meta as { valuation?: unknown } | undefined)?.valuation);
}

/** A property's numbers start with its traits. */
export function valuerSettings({ traits, coverage, seed }: Inputs): ValuerSettings {
  return { traits: [...traits.keys()], coverage, seed };
}

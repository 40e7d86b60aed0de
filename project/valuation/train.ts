import { type Inputs, valuerSettings } from "./inputs.ts";
import type { RecordedSale } from "./records.ts";
import { type Valuation, Valuer } from "./valuer.ts";

/** With fewer properties sold, there is nothing to set an interval by. */
export const MIN_SOLD_PROPERTIES = 100;

export const VALUE_COLUMNS = {
  assessed_value: "bigint",
  assessed_value_low: "bigint",
  assessed_value_high: "bigint",
} as const;

/** Learns from the sales of single properties. Gives nothing if they are too few. */
export function train(
  sales: readonly RecordedSale[],
  inputs: Inputs,
  log: (message: string) => void,
): Valuer | undefined {
  const single = sales.filter((sale) => !sale.isBundled);
  const sold = new Set(single.map((sale) => sale.id)).size;
  if (sold < MIN_SOLD_PROPERTIES) {
    log(`Only ${sold} properties have a usable sale, and the model needs ${MIN_SOLD_PROPERTIES}.`);
    return undefined;
  }
  const valuer = new Valuer(single, valuerSettings(inputs));
  log(
    `Grew ${valuer.treeCount} trees on ${single.length} sales, without ${sales.length - single.length} bundled ones.`,
  );
  return valuer;
}

export function valueColumns(valuation: Valuation | undefined): Record<keyof typeof VALUE_COLUMNS, number | null> {
  return {
    assessed_value: valuation ? Math.round(valuation.value) : null,
    assessed_value_low: valuation ? Math.round(valuation.low) : null,
    assessed_value_high: valuation ? Math.round(valuation.high) : null,
  };
}

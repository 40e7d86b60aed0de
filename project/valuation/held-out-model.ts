import type { CodeModel } from "tsdbt";
import { type Inputs, inputsOf } from "./inputs.ts";
import { foldOf } from "./property.ts";
import { dateOf, type RecordedSale, Records } from "./records.ts";
import { train, VALUE_COLUMNS, valueColumns } from "./train.ts";

const COLUMNS = {
  property_id: "text",
  sale_date: "date",
  sale_price: "double precision",
  is_bundled: "boolean",
  official_value: "double precision",
  ...VALUE_COLUMNS,
} as const;

function heldOutSets(sales: readonly RecordedSale[], { hold_out: holdOut, seed }: Inputs): RecordedSale[][] {
  if ("where" in holdOut) return [sales.filter((sale) => sale.isChosen)];
  const [folds, scored] = "folds" in holdOut ? [holdOut.folds, holdOut.folds] : [holdOut.one_in, 1];
  return Array.from({ length: scored }, (_, fold) =>
    sales.filter(({ id }) => foldOf(id, folds, `held out ${seed}`) === fold),
  );
}

/** A model with a row for each held-out sale, valued on its own date by a valuer that saw no sale of that property. */
export function heldOutModel(input: string): CodeModel<typeof COLUMNS> {
  return {
    refs: [input],
    columns: COLUMNS,
    deterministic: true,
    async *run(context) {
      const inputs = inputsOf(context.config);
      const records = new Records(context, context.ref(input), inputs);
      const day = await records.valuationDay();
      if (day === undefined) return;
      const sales = await records.sales(day);
      for (const heldOut of heldOutSets(sales, inputs)) {
        const ids = new Set(heldOut.map((sale) => sale.id));
        const valuations = train(
          sales.filter((sale) => !ids.has(sale.id)),
          inputs,
          context.log,
        )?.value(heldOut);
        if (valuations === undefined) continue;
        yield heldOut.map((sale, row) => ({
          property_id: sale.id,
          sale_date: dateOf(sale.day),
          sale_price: sale.price,
          is_bundled: sale.isBundled,
          official_value: sale.officialValue,
          ...valueColumns(valuations[row]),
        }));
      }
    },
  };
}

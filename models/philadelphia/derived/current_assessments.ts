// One row per property: its value on the day of the latest sales, or the reason why it has none.
import { defineModel } from "tsdbt";
import { inputsOf } from "../../../project/valuation/inputs.ts";
import { dateOf, Records } from "../../../project/valuation/records.ts";
import { train, VALUE_COLUMNS, valueColumns } from "../../../project/valuation/train.ts";

export default defineModel({
  refs: ["assessment_inputs"],
  columns: { property_id: "text", ...VALUE_COLUMNS, valued_on: "date", unvalued_reason: "text" },
  deterministic: true,
  async *run(context) {
    const inputs = inputsOf(context.config);
    const records = new Records(context, context.ref("assessment_inputs"), inputs);
    const day = await records.valuationDay();
    const valuer = train(day === undefined ? [] : await records.sales(day), inputs, context.log);
    for await (const properties of records.properties(day ?? 0)) {
      const eligible = properties.filter((property) => property.unvaluedReason === null);
      const valuations = new Map(valuer?.value(eligible).map((valuation, row) => [eligible[row], valuation]));
      yield properties.map((property) => {
        const valuation = valuations.get(property);
        return {
          property_id: property.id,
          ...valueColumns(valuation),
          valued_on: valuation ? dateOf(property.day) : null,
          unvalued_reason: valuation ? null : (property.unvaluedReason ?? "too_few_sales"),
        };
      });
    }
  },
});

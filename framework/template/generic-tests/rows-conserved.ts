import { listOf } from "../../manifest/plain-data.ts";
import { badArgument, isGiven, sqlArgument } from "./arguments.ts";
import type { BuiltInTest, TestArguments } from "./generic-test.ts";

const EXAMPLE = `[ref('kept'), {relation: "source('city', 'permits')", where: "_valid_to is null"}]`;

function countOf(input: unknown): string {
  const fields = typeof input === "object" && input !== null ? (input as TestArguments) : { relation: input };
  const { relation, where, ...unknown } = fields;
  if (Object.keys(unknown).length > 0) throw badArgument("inputs", "relations, each with at most a 'where'", EXAMPLE);
  const filter = isGiven(where) ? ` where ${sqlArgument(where, "where", "_valid_to is null")}\n` : "";
  return `(select count(*) from ${sqlArgument(relation, "relation", "ref('kept')")}${filter})`;
}

/** The relation has as many rows as its inputs have together. */
export const rowsConserved: BuiltInTest = {
  parameters: ["inputs"],
  query({ from }, args) {
    const counts = listOf(args.inputs).map(countOf);
    if (counts.length === 0) throw badArgument("inputs", "one or more relations", EXAMPLE);
    return {
      failingRows: `with counts as materialized (
  select (select count(*) from ${from}) as found_rows, ${counts.join(" + ")} as expected_rows
)
select found_rows, expected_rows from counts where found_rows <> expected_rows`,
    };
  },
};

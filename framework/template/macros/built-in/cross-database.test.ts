import { expect, test } from "vitest";
import { createProject } from "../../../testing/index.ts";

const at = (moment: string) => `"'${moment}'::timestamp"`;
const difference = (from: string, to: string, part: string) => `datediff(${at(from)}, ${at(to)}, '${part}')`;

const CASES = [
  [difference("2019-12-31", "2020-01-01", "year"), "1"],
  [difference("2019-12-31", "2020-07-01", "quarter"), "3"],
  [difference("2020-03-01", "2019-12-31", "month"), "-3"],
  [difference("2020-01-04", "2020-01-05", "week"), "1"],
  [difference("2020-01-05", "2020-01-11", "week"), "0"],
  [difference("2020-01-01 23:59", "2020-01-02 00:01", "day"), "1"],
  [difference("2020-01-01 23:59", "2020-01-02 00:01", "hour"), "1"],
  [difference("2020-01-01 23:59", "2020-01-02 00:01", "minute"), "2"],
  [difference("2020-01-01 00:00:59.9", "2020-01-01 00:01:00.1", "second"), "1"],
  [difference("2020-01-01 00:00:59.9", "2020-01-01 00:01:00.1", "millisecond"), "200"],
  [`dateadd('month', 1, ${at("2020-01-31")})`, "2020-02-29 00:00:00"],
  [`dateadd('quarter', -1, ${at("2020-01-31")})`, "2019-10-31 00:00:00"],
  [`last_day(${at("2020-02-03")}, 'quarter')`, "2020-03-31"],
  [`date_trunc('month', ${at("2020-02-03")})`, "2020-02-01 00:00:00"],
  ["date(2020, 2, 3)", "2020-02-03"],
  [`split_part("'a,b,c'", "','", 2)`, "b"],
  [`split_part("'a--b--c'", "'--'", -3)`, "a"],
  [`concat(["'a'", string_literal(escape_single_quotes("it's"))])`, "ait's"],
  [`position("'b'", "'abc'")`, "2"],
  [`right(replace("'abc'", "'c'", "'d'"), length("'xy'"))`, "bd"],
  ["hash(1)", "c4ca4238a0b923820dcc509a6f75849b"],
  [`safe_cast("'1.5'", type_numeric())`, "1.500000"],
  ["cast_bool_to_text('true')", "true"],
  ["array_concat(array_construct(), array_append(array_construct([1, 2]), 3))", "{1,2,3}"],
  [`"select " ~ listagg('x', "'-'", 'order by x desc', 2) ~ " from unnest('{a,b,c}'::text[]) x"`, "c-b"],
  [`"select " ~ any_value('x') ~ " from unnest('{a}'::text[]) x"`, "a"],
  [`"select 1" ~ except() ~ "select 2"`, "1"],
  [`"select sum(generated_number) from (" ~ generate_series(4) ~ ") s"`, "10"],
  [
    `"select max(date_day) from (" ~ date_spine('day', ${at("2020-01-01")}, ${at("2020-01-04")}) ~ ") s"`,
    "2020-01-03 00:00:00",
  ],
  [`string_literal(dates_in_range('20200228', '20200301') | join(' '))`, "20200228 20200229 20200301"],
];

test("dbt's cross-database macros compute the right values", async () => {
  const project = await createProject();
  const columns = CASES.map(([call], index) => `({{ ${call} }})::text as c${index}`);
  const { stdout, output, code } = await project.runInProcess(
    "show",
    "--output",
    "json",
    "--inline",
    `select ${columns.join()}`,
  );
  expect(code, output).toBe(0);
  const [row] = JSON.parse(stdout).show;
  expect(CASES.map(([call], index) => [call, row[`c${index}`]])).toEqual(CASES);
});

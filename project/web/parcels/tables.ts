import type { Child } from "../shared/dom.ts";
import { formatCount, formatDate, formatShare, MISSING, shareOf } from "../shared/format.ts";
import { aside, dataTable, type TableColumn } from "../shared/table.ts";
import type { Check, County, FieldAgreement, Figures } from "./data.ts";

const GROUP_TITLES: ReadonlyMap<string, string> = new Map([
  ["conformance", "The county's own data"],
  ["overlap", "Overlaps"],
  ["reconciliation", "Records against the state's"],
  ["field", "Fields against the state's"],
  ["answer_key", "The state's own data"],
]);

function groupBy<Row>(rows: readonly Row[], key: (row: Row) => string): Row[][] {
  return [...new Set(rows.map(key))].map((value) => rows.filter((row) => key(row) === value));
}

/** For a table in which each line holds the rows of several counties. */
function placeColumns<Row extends { readonly county_name: string }>(
  places: readonly string[],
  cell: (row: Row) => Child[],
): TableColumn<Row[]>[] {
  return places.map((title) => ({
    title,
    cell(rows) {
      const row = rows.find(({ county_name }) => county_name === title);
      return row ? cell(row) : MISSING;
    },
  }));
}

export function countyTable({ counties }: Figures): HTMLElement {
  const count = (title: string, value: (county: County) => number | null): TableColumn<County> => ({
    title,
    cell: (county) => formatCount(value(county)),
  });
  return dataTable<County>({
    label: "Counties",
    groups: [{ rows: counties }],
    columns: [
      { title: "County", cell: (county) => county.county_name },
      count("Records", (county) => county.published_records),
      { title: "Agreement", cell: (county) => formatShare(county.agreement_rate) },
      count("Unexplained", (county) => county.both_differ),
      count("Encroachments", (county) => county.encroachments),
      count("Shapes repaired", (county) => county.repaired_rows),
      count("Quarantined", (county) => county.quarantined_rows),
      { title: "County's date", cell: (county) => formatDate(county.county_published_on) },
      { title: "State's date", cell: (county) => formatDate(county.state_file_date) },
      count("Days stale", (county) => county.stale_days),
    ],
  });
}

export function scorecardTable({ counties, checks }: Figures): HTMLElement {
  const places = [...new Set([...counties, ...checks].map((row) => row.county_name))];
  const names = [...new Set([...GROUP_TITLES.keys(), ...checks.map((check) => check.check_group)])];
  const groups = names.map((name) => ({
    title: GROUP_TITLES.get(name) ?? name,
    rows: groupBy(
      checks.filter((check) => check.check_group === name).sort((a, b) => a.label.localeCompare(b.label)),
      (check) => check.check_name,
    ),
  }));
  return dataTable<Check[]>({
    label: "Scorecard",
    groups: groups.filter(({ rows }) => rows.length > 0),
    columns: [
      { title: "Check", cell: ([check]) => check?.label },
      ...placeColumns<Check>(places, ({ flagged, rate }) => [
        formatCount(flagged),
        aside(flagged > 0 ? formatShare(rate) : ""),
      ]),
    ],
  });
}

function agreementCell({
  comparison,
  meaning,
  agree,
  disagree,
  drift,
  ours_absent,
  theirs_absent,
}: FieldAgreement): Child[] {
  const explanation = meaning !== null && aside(meaning);
  if (comparison === "incomparable") return ["not comparable", explanation];
  const counts = [
    [disagree, "differ"],
    [drift, "drifted"],
    [theirs_absent, "county only"],
    [ours_absent, "state only"],
  ] as const;
  const notes = counts.filter(([count]) => count > 0).map(([count, what]) => `${formatCount(count)} ${what}`);
  return [formatShare(shareOf(agree, agree + disagree + drift)), aside(notes.join(", ")), explanation];
}

export function fieldTable({ counties, fields }: Figures): HTMLElement {
  return dataTable<FieldAgreement[]>({
    label: "Agreement by field",
    groups: [{ rows: groupBy(fields, (field) => field.field_name) }],
    columns: [
      { title: "Field", cell: ([field]) => field?.label },
      ...placeColumns(
        counties.map((county) => county.county_name),
        agreementCell,
      ),
    ],
  });
}

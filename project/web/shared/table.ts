import { type Child, element } from "./dom.ts";

export interface TableColumn<Row> {
  readonly title: string;
  readonly cell: (row: Row) => Child | Child[];
}

export interface Table<Row> {
  /** For screen readers. */
  readonly label: string;
  /** The first one names the row. */
  readonly columns: readonly TableColumn<Row>[];
  readonly groups: readonly { readonly title?: string; readonly rows: readonly Row[] }[];
}

/** A table that scrolls sideways, also by keyboard, when the screen is too narrow for it. */
export function dataTable<Row>({ label, columns, groups }: Table<Row>): HTMLElement {
  const line = (row: Row): HTMLElement =>
    element(
      "tr",
      {},
      ...columns.map(({ cell }, index) => {
        const content = [cell(row)].flat();
        return index === 0 ? element("th", { scope: "row" }, ...content) : element("td", {}, ...content);
      }),
    );
  const heading = (title: string): HTMLElement =>
    element("tr", {}, element("th", { scope: "rowgroup", colspan: String(columns.length) }, title));
  const head = element("tr", {}, ...columns.map(({ title }) => element("th", { scope: "col" }, title)));
  const bodies = groups.map(({ title, rows }) => element("tbody", {}, title && heading(title), ...rows.map(line)));
  return element(
    "div",
    { class: "table", role: "region", "aria-label": label, tabindex: "0" },
    element("table", {}, element("thead", {}, head), ...bodies),
  );
}

/** A second, quieter line in a cell. */
export function aside(text: string): HTMLElement {
  return element("small", {}, text);
}

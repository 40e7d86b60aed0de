import { TsdbtError } from "../../../errors/error.ts";
import { TransientError } from "../../http/http.ts";
import type { Batch, Column, Row } from "../../source.ts";
import type { Page } from "./page.ts";
import type { Paging } from "./paging.ts";

export interface OffsetPaging extends Omit<Paging, "idField"> {
  readonly columns: readonly Column[];
  readonly canPage: boolean;
}

/**
 * Reads a layer that has no object ids, by offset and ordered by all its values. Rows that tie may come in any order,
 * so those at the end of a page are left to the next, whose start also proves that nothing has shifted.
 */
export async function* readWithoutIds(paging: OffsetPaging, count: number | undefined): AsyncIterable<Batch> {
  const { fetchPage, address, columns, pageSize } = paging;
  // Servers cannot order by a blob, or by a computed field such as SHAPE.STArea().
  const sortable = columns.filter(({ name, type }) => !["geometry", "bytea"].includes(type) && /^[\w.]+$/.test(name));
  const canPage = paging.canPage && sortable.length > 0;
  const places = sortable.map((column) => columns.indexOf(column));
  const rankOf = (row: Row | undefined): string => JSON.stringify(places.map((place) => collated(row?.[place])));
  let offset = paging.after ?? 0;
  let expected: string | undefined;
  const check = ({ rows }: Page): void => {
    if (expected !== undefined && (rows.length === 0 || rankOf(rows[0]) !== expected))
      throw new TransientError(`${address} sent a page that does not follow the one before`);
  };
  while (offset < (count ?? Infinity)) {
    const orderByFields = sortable.map(({ name }) => name).join(",");
    const parameters = {
      orderByFields,
      resultOffset: String(offset),
      resultRecordCount: String(Math.max(2, pageSize)),
    };
    const { rows, exceeded } = await fetchPage([], canPage ? { parameters, check } : {});
    if (count === undefined ? !exceeded : offset + rows.length >= count) return yield { rows };
    const last = rankOf(rows.at(-1));
    const settled = canPage ? rows.findLastIndex((row) => rankOf(row) !== last) + 1 : 0;
    if (settled === 0) {
      const reason = canPage ? "more rows with equal values" : "more rows";
      throw new TsdbtError("publisher", `${address} has no object id field, and ${reason} than fit in one page.`, {
        hint: "Narrow it with `where`, or load the publisher's file download instead.",
      });
    }
    offset += settled;
    expected = last;
    yield { rows: rows.slice(0, settled), cursor: String(offset) };
  }
}

/** A server's database may order text without regard to case, accents or padding. */
function collated(cell: unknown): unknown {
  return typeof cell === "string" ? cell.normalize("NFD").replace(/\p{M}/gu, "").trim().toLowerCase() : cell;
}

import { TransientError } from "../../http/http.ts";
import type { Query, SocrataApi, SocrataRecord } from "./api.ts";

export interface Page {
  readonly records: readonly SocrataRecord[];
  readonly lastId: string;
}

export function soqlText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/**
 * Pages by `:id`, which cannot tie and costs the same on the last page as on the first. Only the server compares ids,
 * since they do not sort as text. A short page proves nothing, so only an empty one ends the read.
 */
export async function* pagesOf(api: SocrataApi, query: Query, afterId: string | undefined): AsyncIterable<Page> {
  // The ends of every page and all of the last one: enough to know a repeat, in bounded memory.
  const landmarks = new Set<unknown>(afterId === undefined ? [] : [afterId]);
  let previousIds = new Set<unknown>();

  function fetchAfter(id: string | undefined): Promise<Page | undefined> {
    const conditions = id === undefined ? query.conditions : [...query.conditions, `:id > ${soqlText(id)}`];
    const page = api.query({ ...query, conditions, order: ":id" }, (records) => {
      const ids = records.map((record) => (record as SocrataRecord | null)?.[":id"]);
      if (ids.some((each) => typeof each !== "string" && typeof each !== "number")) {
        throw new TransientError("Socrata sent rows without the `:id` that was asked for");
      }
      const distinct = new Set(ids);
      if (distinct.size < ids.length || ids.some((each) => landmarks.has(each) || previousIds.has(each))) {
        throw new TransientError("Socrata sent rows that it had sent before");
      }
      if (records.length === 0) return undefined;
      previousIds = distinct;
      landmarks.add(ids[0]).add(ids.at(-1));
      return { records, lastId: String(ids.at(-1)) };
    });
    // It may fail while the page before it is being stored, or after the reader has left.
    page.catch(() => {});
    return page;
  }

  let page = await fetchAfter(afterId);
  while (page !== undefined) {
    const next = fetchAfter(page.lastId);
    yield page;
    page = await next;
  }
}

import { SourceChangedError, TransientError } from "../../http/http.ts";
import type { Batch, Row } from "../../source.ts";
import type { FetchPage, Page } from "./page.ts";

export interface Paging {
  readonly fetchPage: FetchPage;
  readonly address: string;
  readonly idField: string;
  readonly pageSize: number;
  /** The last object id that has been read or, in a layer without any, the number of rows. */
  readonly after: number | undefined;
}

/**
 * Reads ranges of known ids, several at a time, and yields them in order. A range costs the server the same wherever
 * it lies, and we know exactly what it must hold, so no short, repeated or reordered page goes unnoticed.
 */
export async function* readRanges(paging: Paging, ids: Float64Array, concurrency: number): AsyncIterable<Batch> {
  const abandon = new AbortController();
  const pending: Promise<Batch>[] = [];
  let start = ids.findIndex((id) => id > (paging.after ?? -Infinity));
  const fill = (): void => {
    while (start >= 0 && start < ids.length && pending.length < concurrency) {
      const range = takeWithTies(ids.subarray(start), paging.pageSize);
      start += range.length;
      const batch = readRange(paging, range, abandon.signal);
      // Its failure is thrown when its turn comes.
      batch.catch(() => {});
      pending.push(batch);
    }
  };
  try {
    fill();
    for (let next = pending.shift(); next; next = pending.shift()) {
      const batch = await next;
      fill();
      yield batch;
    }
  } finally {
    abandon.abort();
  }
}

/** A joined layer repeats an id for each match, and a range cannot part them. */
function takeWithTies(ids: Float64Array, size: number): Float64Array {
  let end = size;
  while (end < ids.length && ids[end] === ids[end - 1]) end++;
  return ids.subarray(0, end);
}

async function readRange(paging: Paging, ids: Float64Array, signal: AbortSignal): Promise<Batch> {
  const { fetchPage, address, idField } = paging;
  let rows: Row[] = [];
  let size = ids.length;
  while (rows.length < ids.length) {
    const wanted = takeWithTies(ids.subarray(rows.length), size);
    const [first = 0, last = 0] = [wanted[0], wanted.at(-1)];
    let emptyAnswers = 0;
    const check = (page: Page): void => {
      if (page.ids.some((id) => id < first || id > last)) throw repeatedPage(address);
      if (page.ids.length === 0 && (first === last || !page.exceeded)) {
        // Once may be a slip. Twice, the features are gone.
        const Failure = emptyAnswers++ === 0 ? TransientError : SourceChangedError;
        throw new Failure(`${address} listed object id ${first} but does not send it`);
      }
    };
    const page = await fetchPage([`${idField} >= ${first}`, `${idField} <= ${last}`], { signal, check });
    const whole = wholePrefix(wanted, page.ids);
    if (page.ids.length >= wanted.length ? whole !== page.ids.length : whole === 0 && first === last) {
      throw new SourceChangedError(`${address} sent other features than it listed for object ids ${first} to ${last}`);
    }
    rows = rows.concat(page.rows.slice(0, whole));
    // A server that cuts a page in no particular order only answers in full when asked for less.
    if (whole === 0) size = Math.max(1, Math.min(page.ids.length || Infinity, wanted.length >> 1));
  }
  return { rows, cursor: String(ids.at(-1)) };
}

/** How many of the first `wanted` ids arrived, with all their ties. */
function wholePrefix(wanted: Float64Array, received: readonly number[]): number {
  let length = 0;
  while (length < wanted.length && received[length] === wanted[length]) length++;
  while (length > 0 && wanted[length] === wanted[length - 1]) length--;
  return length;
}

function repeatedPage(address: string): TransientError {
  return new TransientError(`${address} sent features that were not asked for`);
}

/** Reads one page after another, each from the last id of the one before. Needs no list of ids. */
export async function* readInOrder(paging: Paging, count: number | undefined): AsyncIterable<Batch> {
  const { fetchPage, address, idField, pageSize } = paging;
  const parameters = { orderByFields: idField, resultRecordCount: String(pageSize) };
  let { after } = paging;
  for (let read = 0; read < (count ?? Infinity);) {
    const check = ({ ids, exceeded }: Page): void => {
      if ((ids[0] ?? Infinity) <= (after ?? -Infinity)) throw repeatedPage(address);
      if (ids.length === 0 && exceeded) throw new TransientError(`${address} sent an empty page before the last`);
    };
    const page = await fetchPage(after === undefined ? [] : [`${idField} > ${after}`], { parameters, check });
    if (page.rows.length === 0) return;
    after = page.ids.at(-1);
    read += page.rows.length;
    yield { rows: page.rows, cursor: String(after) };
  }
}

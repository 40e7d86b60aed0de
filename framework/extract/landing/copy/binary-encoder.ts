import type { ColumnType, Row } from "../../source.ts";
import { BINARY_VALUES } from "./binary-values.ts";
import { ByteWriter } from "./byte-writer.ts";

export const BINARY_HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
export const BINARY_TRAILER = Buffer.from([0xff, 0xff]);

const NULL_LENGTH = -1;

/** Writes rows in COPY's binary format, which costs Postgres far less than text, above all for shapes and lists. */
export class BinaryCopyEncoder {
  readonly #out = new ByteWriter();

  /** Gives nothing if any value needs Postgres's own parser, to read it or to say what is wrong with it. */
  encode(types: readonly ColumnType[], rows: readonly Row[]): Uint8Array | undefined {
    const out = this.#out;
    const writers = Array.from(types, (type) => BINARY_VALUES[type]);
    out.length = 0;
    for (const row of rows) {
      out.int16(writers.length);
      for (let position = 0; position < writers.length; position++) {
        const value = row[position];
        out.int32(NULL_LENGTH);
        if (value === null || value === undefined) continue;
        const start = out.length;
        if (!writers[position]?.(out, value)) return undefined;
        out.view.setInt32(start - 4, out.length - start);
      }
    }
    return out.take();
  }
}

import { TsdbtError } from "../../errors/error.ts";
import { MAX_RECORD_LABEL, MAX_RECORD_SIZE } from "./limits.ts";
import { countOf, decodeText, type Bytes, type TextOptions } from "./text.ts";

const LEAST_SIZE = 64 * 1024;

/** The part of a text file that has been read and not yet used. It always starts where a record does. */
export class TextWindow {
  text = "";
  /** The line on which `text` starts. */
  line = 1;
  /** Nothing follows `text`. */
  isLast = false;
  private readonly bytes: Bytes;
  private readonly options: TextOptions;

  constructor(bytes: Bytes, options: TextOptions) {
    this.bytes = bytes;
    this.options = options;
  }

  /** Yields each time more text has come, and once at the end. The caller drops the records that it has used. */
  async *fills(hintIfTooLong: string): AsyncGenerator<void> {
    let wanted = LEAST_SIZE;
    for await (const chunk of decodeText(this.bytes, this.options)) {
      this.text += chunk;
      if (this.text.length < wanted) continue;
      yield;
      if (this.text.length > MAX_RECORD_SIZE) {
        throw new TsdbtError("data", `The record that starts here is over the limit of ${MAX_RECORD_LABEL}.`, {
          location: { file: this.options.file, line: this.line },
          hint: hintIfTooLong,
        });
      }
      // Waiting for twice as much keeps the time for one long record linear.
      wanted = Math.min(this.text.length * 2, MAX_RECORD_SIZE + 1);
    }
    this.isLast = true;
    yield;
  }

  drop(length: number, line = this.line + countOf("\n", this.text, 0, length)): void {
    this.text = this.text.slice(length);
    this.line = line;
  }
}

import type { Input } from "../input.ts";
import { damaged } from "../table.ts";

/** Reads a stream of bytes forwards, holding only the part that is needed. */
export class ByteWindow {
  bytes: Buffer = Buffer.alloc(0);
  view = new DataView(this.bytes.buffer);
  /** The place in the file of `bytes[0]`. */
  start = 0;
  readonly name: string;
  private readonly chunks: AsyncIterator<Buffer>;

  constructor(input: Input) {
    this.name = input.name;
    this.chunks = input.bytes()[Symbol.asyncIterator]();
  }

  holds(position: number, length: number): boolean {
    return position >= this.start && position + length <= this.start + this.bytes.length;
  }

  /** Makes the window hold the range, forgetting what lies before it. `what` names the range if the file lacks it. */
  async load(position: number, length: number, what: string): Promise<void> {
    if (this.holds(position, length)) return;
    const parts = [this.bytes.subarray(position - this.start)];
    for (let end = this.start + this.bytes.length; end < position + length;) {
      const next = await this.chunks.next();
      if (next.done) throw damaged(this.name, `it ends before the end of ${what}`);
      parts.push(next.value.subarray(Math.max(0, position - end)));
      end += next.value.length;
    }
    this.bytes = Buffer.concat(parts);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    this.start = position;
  }

  /** Reads to the end, where a compressed file's checksum is verified. */
  async drain(): Promise<void> {
    while (!(await this.chunks.next()).done);
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }
}

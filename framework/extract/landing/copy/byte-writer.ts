const LEAST_BYTES = 256 * 1024;

/** Gathers big-endian bytes into chunks. */
export class ByteWriter {
  bytes = Buffer.alloc(0);
  view = new DataView(this.bytes.buffer);
  /** Of the chunk being written. */
  length = 0;

  /** Makes room for `count` more bytes, which may replace `bytes` and `view`. */
  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(LEAST_BYTES, this.length * 2 + count));
    this.bytes.copy(larger, 0, 0, this.length);
    this.#use(larger);
  }

  int16(value: number): void {
    this.reserve(2);
    this.view.setInt16(this.length, value);
    this.length += 2;
  }

  int32(value: number): void {
    this.reserve(4);
    this.view.setInt32(this.length, value);
    this.length += 4;
  }

  /** Takes a safe integer. */
  int64(value: number): void {
    this.int32(Math.floor(value / 2 ** 32));
    this.int32(value | 0);
  }

  /** Adds `count` bytes for the caller to fill in, and gives their place. */
  skip(count: number): number {
    this.reserve(count);
    this.length += count;
    return this.length - count;
  }

  append(bytes: Uint8Array): void {
    const at = this.skip(bytes.length);
    this.bytes.set(bytes, at);
  }

  /** The socket keeps the chunk, so later bytes go after it. */
  take(): Uint8Array {
    const chunk = this.bytes.subarray(0, this.length);
    this.#use(this.bytes.subarray(this.length));
    this.length = 0;
    return chunk;
  }

  #use(bytes: Buffer<ArrayBuffer>): void {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}

export function dataOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A growing buffer that is reused from one feature to the next. Numbers are little-endian. */
export class Bytes {
  buffer = Buffer.allocUnsafe(1 << 16);
  /** The same bytes. Numbers go through it several times faster. */
  data = dataOf(this.buffer);
  length = 0;

  /** Makes room for `size` more bytes, and gives where they start. `buffer` and `data` may be others afterwards. */
  extend(size: number): number {
    const start = this.length;
    this.length += size;
    if (this.length > this.buffer.length) this.#grow();
    return start;
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.buffer[at] = value;
  }

  uint16(value: number): void {
    const at = this.extend(2);
    this.data.setUint16(at, value, true);
  }

  uint32(value: number): void {
    const at = this.extend(4);
    this.data.setUint32(at, value, true);
  }

  double(value: number): void {
    const at = this.extend(8);
    this.data.setFloat64(at, value, true);
  }

  /** A whole number from 0 to 2^53, as protocol buffers write it. */
  varint(value: number): void {
    let at = this.extend(8);
    const { buffer } = this;
    for (; value > 0x7fff_ffff; value = Math.floor(value / 128)) buffer[at++] = (value % 128) | 128;
    for (; value > 127; value >>>= 7) buffer[at++] = value | 128;
    buffer[at] = value;
    this.length = at + 1;
  }

  copy(source: Buffer, start: number, end: number): void {
    this.put(this.extend(end - start), source, start, end);
  }

  /** Copies into room that was made before. */
  put(at: number, source: Buffer, start: number, end: number): void {
    const { buffer } = this;
    // For a few bytes, the call into Node costs more than the loop.
    if (end - start > 128) source.copy(buffer, at, start, end);
    else while (start < end) buffer[at++] = source[start++] as number;
  }

  #grow(): void {
    this.buffer = Buffer.concat([this.buffer], this.length * 2);
    this.data = dataOf(this.buffer);
  }

  /** Valid until the next write. */
  view(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

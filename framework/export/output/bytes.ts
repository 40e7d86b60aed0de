/** A growing buffer that is reused from one feature to the next. Numbers are little-endian. */
export class Bytes {
  buffer = Buffer.allocUnsafe(1 << 16);
  length = 0;

  /** Makes room for `size` more bytes, and gives where they start. `buffer` may be another one afterwards. */
  extend(size: number): number {
    const start = this.length;
    this.length += size;
    if (this.length > this.buffer.length) {
      const larger = Buffer.allocUnsafe(this.length * 2);
      this.buffer.copy(larger, 0, 0, start);
      this.buffer = larger;
    }
    return start;
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.buffer[at] = value;
  }

  uint16(value: number): void {
    const at = this.extend(2);
    this.buffer.writeUInt16LE(value, at);
  }

  uint32(value: number): void {
    const at = this.extend(4);
    this.buffer.writeUInt32LE(value, at);
  }

  double(value: number): void {
    const at = this.extend(8);
    this.buffer.writeDoubleLE(value, at);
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
    let at = this.extend(end - start);
    const { buffer } = this;
    // For a few bytes, the call into Node costs more than the loop.
    if (end - start > 64) source.copy(buffer, at, start, end);
    else while (start < end) buffer[at++] = source[start++] as number;
  }

  /** Valid until the next write. */
  view(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

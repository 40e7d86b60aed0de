import { Bytes } from "../output/bytes.ts";

/** The place of an offset that was left out. */
export const ABSENT = -1;

/**
 * Writes a size-prefixed FlatBuffer from front to back: a table, all its fields, then what they point at.
 * FlatBuffers' own builder goes backwards and copies each vector twice, which took most of an export's time.
 */
export class FlatBuffer extends Bytes {
  #vtable = 0;
  #table = 0;

  /** Starts afresh, and gives the place that points at the root table. */
  begin(): number {
    this.length = 0;
    return this.extend(8) + 4;
  }

  /** Valid until the next `begin`. */
  finish(): Buffer {
    this.#align(8, 0);
    this.data.setUint32(0, this.length - 4, true);
    return this.view();
  }

  /** Starts the table that `from` points at. Its fields are numbered below `slots`. */
  table(from: number, slots: number): void {
    this.#align(2, 0);
    this.#vtable = this.length;
    this.uint16(4 + slots * 2);
    for (let slot = -1; slot < slots; slot++) this.uint16(0);
    this.#align(4, 0);
    this.#table = this.length;
    this.#link(from);
    this.uint32(this.#table - this.#vtable);
    this.data.setUint16(this.#vtable + 2, 4, true);
  }

  /** Adds a whole number that is not negative, of `size` bytes, to the table. */
  scalar(slot: number, size: number, value: number): void {
    const at = this.#field(slot, size);
    for (let byte = 0; byte < size; byte++, value = Math.floor(value / 256)) this.buffer[at + byte] = value % 256;
  }

  /** Adds a field that will point at a table, vector or string, and gives its place. */
  offset(slot: number, isPresent = true): number {
    return isPresent ? this.#field(slot, 4) : ABSENT;
  }

  /** Makes room for the vector that `from` points at, and gives where its items go. */
  vector(from: number, count: number, itemSize: number): number {
    this.#align(Math.max(itemSize, 4), 4);
    this.#link(from);
    this.uint32(count);
    return this.extend(count * itemSize);
  }

  string(from: number, text: string): void {
    if (from === ABSENT) return;
    const at = this.vector(from, Buffer.byteLength(text), 1);
    this.buffer.write(text, at);
    this.byte(0);
  }

  #field(slot: number, size: number): number {
    this.#align(size, 0);
    const at = this.extend(size);
    this.data.setUint16(this.#vtable + 2, this.length - this.#table, true);
    this.data.setUint16(this.#vtable + 4 + slot * 2, at - this.#table, true);
    return at;
  }

  #link(from: number): void {
    this.data.setUint32(from, this.length - from, true);
  }

  /** Pads until what follows `skip` more bytes is aligned. */
  #align(size: number, skip: number): void {
    while (((this.length + skip) & (size - 1)) !== 0) this.byte(0);
  }
}

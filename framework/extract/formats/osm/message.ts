import { PbfReader } from "pbf";

const VARINT = 0;
const LENGTH_DELIMITED = 2;

/** Bytes that are not the protocol buffer that they should be. */
export class MalformedMessage extends Error {}

/** The library trusts the lengths that it reads. This checks them, so that damage is an error and never a long loop. */
export class Message extends PbfReader {
  private valueAt = -1;

  /** The number of the next field before `end`, or 0 there. A value that was not read is skipped. */
  field(end: number): number {
    if (this.pos === this.valueAt) {
      if (![0, 1, 2, 5].includes(this.type)) throw new MalformedMessage();
      this.skip(this.type);
    }
    this.valueAt = -1;
    if (this.pos === end) return 0;
    const tag = this.pos < end ? this.readVarint() : 0;
    if (!(tag >= 8)) throw new MalformedMessage();
    this.type = tag & 7;
    this.valueAt = this.pos;
    return tag >>> 3;
  }

  /** Enters the current field, a message or a packed list, and gives the place where it ends. */
  enter(): number {
    // A list of one number may be written without packing.
    if (this.type === VARINT) {
      let end = this.pos;
      while (this.buf[end++]! > 0x7f);
      return end;
    }
    const end = this.readVarint() + this.pos;
    if (this.type !== LENGTH_DELIMITED || !(end <= this.length)) throw new MalformedMessage();
    return end;
  }

  bytes(): Buffer {
    const end = this.enter();
    const bytes = Buffer.from(this.buf.buffer, this.buf.byteOffset + this.pos, end - this.pos);
    this.pos = end;
    return bytes;
  }

  numbers(into: number[]): void {
    for (const end = this.enter(); this.pos < end;) into.push(this.readVarint());
  }

  /** A list of differences, summed. */
  deltas(into: number[]): void {
    let value = into.at(-1) ?? 0;
    for (const end = this.enter(); this.pos < end;) into.push((value += this.readSVarint()));
  }
}

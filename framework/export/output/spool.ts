import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { Bytes } from "./bytes.ts";

/** Numbered records that are read back in another order. What memory cannot hold goes to a file without a name. */
export class Spool {
  count = 0;
  readonly #file: number;
  readonly #memory: Buffer;
  #offsets = new Float64Array(1024);
  #bytesInFile = 0;
  readonly #lastRead = new Bytes();

  constructor(path: string, memoryBytes: number) {
    this.#memory = Buffer.allocUnsafe(memoryBytes);
    this.#file = openSync(path, "wx+");
    unlinkSync(path);
  }

  /** Gives the record's number. */
  add(record: Uint8Array): number {
    const offset = this.#offsets[this.count] as number;
    if (offset + record.length - this.#bytesInFile <= this.#memory.length) {
      this.#memory.set(record, offset - this.#bytesInFile);
    } else {
      writeFileSync(this.#file, this.#memory.subarray(0, offset - this.#bytesInFile));
      writeFileSync(this.#file, record);
      this.#bytesInFile = offset + record.length;
    }
    this.#offsets = withRoom(this.#offsets, this.count + 2);
    this.#offsets[this.count + 1] = offset + record.length;
    return this.count++;
  }

  sizeOf(index: number): number {
    return (this.#offsets[index + 1] as number) - (this.#offsets[index] as number);
  }

  /** Valid until the next `add` or `read`. */
  read(index: number): Buffer {
    const offset = this.#offsets[index] as number;
    const size = this.sizeOf(index);
    const inMemory = offset - this.#bytesInFile;
    if (inMemory >= 0) return this.#memory.subarray(inMemory, inMemory + size);
    const record = this.#lastRead;
    record.length = 0;
    record.extend(size);
    readSync(this.#file, record.buffer, 0, size, offset);
    return record.view();
  }

  close(): void {
    closeSync(this.#file);
  }
}

export async function withSpool<T>(draft: string, memoryMb: number, work: (spool: Spool) => Promise<T>): Promise<T> {
  const spool = new Spool(draft, memoryMb << 20);
  return work(spool).finally(() => spool.close());
}

/** `numbers`, or a longer copy if it has fewer than `length`. */
export function withRoom(numbers: Float64Array<ArrayBuffer>, length: number): Float64Array<ArrayBuffer> {
  if (length <= numbers.length) return numbers;
  const longer = new Float64Array(length * 2);
  longer.set(numbers);
  return longer;
}

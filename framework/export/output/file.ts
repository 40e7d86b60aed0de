import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";

const BUFFER_BYTES = 1 << 20;

export type Append = (bytes: Uint8Array) => void;

/** Creates a file from what `fill` appends. It is on the disk when this returns, so a rename cannot outrun it. */
export async function writeFile<T>(path: string, fill: (append: Append) => Promise<T> | T): Promise<T> {
  const file = openSync(path, "wx");
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  let length = 0;
  function flush(): void {
    writeFileSync(file, buffer.subarray(0, length));
    length = 0;
  }
  try {
    const result = await fill((bytes) => {
      if (length + bytes.length > BUFFER_BYTES) flush();
      if (bytes.length > BUFFER_BYTES) return writeFileSync(file, bytes);
      buffer.set(bytes, length);
      length += bytes.length;
    });
    flush();
    fsyncSync(file);
    return result;
  } finally {
    closeSync(file);
  }
}

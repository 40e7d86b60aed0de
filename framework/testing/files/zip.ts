import { crc32, deflateRawSync } from "node:zlib";

/** Little-endian integers of 2 or 4 bytes each. */
function fields(...values: (readonly [size: 2 | 4, value: number])[]): Buffer {
  return Buffer.concat(
    values.map(([size, value]) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, size);
      return bytes;
    }),
  );
}

/** A zip of these files, by path. */
export function zipOf(files: Readonly<Record<string, string | Uint8Array>>): Buffer {
  const members: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(bytes);
    const format = fields([2, 20], [2, 0x800], [2, 8], [2, 0], [2, 33]);
    const sizes = fields([4, crc32(bytes)], [4, packed.length], [4, bytes.length], [2, name.length], [2, 0]);
    const member = Buffer.concat([fields([4, 0x04034b50]), format, sizes, name, packed]);
    members.push(member);
    directory.push(fields([4, 0x02014b50], [2, 20]), format, sizes, Buffer.alloc(10), fields([4, offset]), name);
    offset += member.length;
  }
  const listing = Buffer.concat(directory);
  const count = members.length;
  const end = fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...members, listing, end]);
}

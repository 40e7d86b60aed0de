/** The code pages of dBASE's language driver ids. */
const DRIVERS: Readonly<Record<string, readonly number[]>> = {
  cp437: [0x01, 0x09, 0x0b, 0x0d, 0x0f, 0x11, 0x15, 0x18, 0x19, 0x1b],
  cp850: [0x02, 0x0a, 0x0e, 0x10, 0x12, 0x14, 0x16, 0x1a, 0x1d, 0x25, 0x37],
  cp852: [0x1f, 0x22, 0x23, 0x40, 0x64, 0x87],
  cp865: [0x08, 0x17, 0x66],
  cp866: [0x26, 0x65],
  cp874: [0x50, 0x7c],
  cp932: [0x13, 0x7b],
  cp936: [0x4d, 0x7a],
  cp949: [0x4e, 0x79],
  cp950: [0x4f, 0x78],
  "windows-1250": [0xc8],
  "windows-1251": [0xc9],
  "windows-1252": [0x03, 0x57, 0x58, 0x59],
  "windows-1253": [0xcb],
  "windows-1254": [0xca],
  "windows-1257": [0xcc],
};

export function encodingOfDriver(id: number): string | undefined {
  return Object.keys(DRIVERS).find((encoding) => DRIVERS[encoding]!.includes(id));
}

/** Turns what a `.cpg` file says, such as `ANSI 1250` or `88591`, into a name of an encoding. */
export function encodingOfCpg(text: string): string | undefined {
  const name = text.trim().replace(/^(?:ANSI|OEM)\s*(?=\d)/i, "");
  if (name === "65001") return "utf-8";
  if (name.startsWith("8859")) return `iso-${name}`;
  return /^\d+$/.test(name) ? `cp${name}` : /^(?:system|ansi|oem|)$/i.test(name) ? undefined : name;
}

import iconv from "iconv-lite";
import { TsdbtError, type SourceLocation } from "../../errors/error.ts";

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface TextOptions {
  /** The file's name, for errors. */
  readonly file: string;
  /** Any name that iconv-lite knows. UTF-8 by default. */
  readonly encoding?: string | undefined;
}

/** Decodes a stream of bytes, without its byte order mark. Bytes that the encoding lacks are an error. */
export async function* decodeText(bytes: Bytes, { file, encoding = "utf-8" }: TextOptions): AsyncGenerator<string> {
  const decoder = strictDecoder(encoding, file);
  let line = 1;
  const decode = (chunk: Uint8Array | undefined): string => {
    try {
      return chunk === undefined ? (decoder.end() ?? "") : decoder.write(chunk);
    } catch {
      const lenient = chunk === undefined ? "" : iconv.decode(chunk, encoding);
      // A chunk may begin within a character, which is no fault.
      const at = lenient.replace(/^\uFFFD+/, (cut) => " ".repeat(cut.length)).indexOf("\uFFFD");
      throw invalidText(encoding, { file, line: line + countOf("\n", lenient, 0, at) });
    }
  };
  for await (const chunk of bytes) {
    const text = decode(chunk);
    const nul = text.indexOf("\0");
    line += countOf("\n", text, 0, nul < 0 ? text.length : nul);
    if (nul >= 0) {
      throw new TsdbtError("data", "The file holds a NUL character, which text in Postgres cannot.", {
        location: { file, line },
        hint: "If it was saved as UTF-16, set `encoding: utf-16le`. Otherwise it is damaged, or no text file.",
      });
    }
    yield text;
  }
  yield decode(undefined);
}

export function strictDecoder(encoding: string, file: string): ReturnType<typeof iconv.getDecoder> {
  if (!iconv.encodingExists(encoding)) {
    throw new TsdbtError("project", `'${String(encoding)}' is not a known encoding.`, {
      location: { file },
      hint: "Set `encoding` to a name such as utf-8, windows-1252, latin1 or utf-16.",
    });
  }
  return iconv.getDecoder(encoding, { fatal: true });
}

export function invalidText(encoding: string, location: SourceLocation): TsdbtError {
  return new TsdbtError("data", `The file holds bytes that are not valid in the encoding ${encoding}.`, {
    location,
    hint: "Name its encoding, such as `encoding: windows-1252`, `encoding: latin1` or `encoding: utf-16`.",
  });
}

/** How often `character` stands in `text` from `start` up to `end`. */
export function countOf(character: string, text: string, start: number, end: number): number {
  let count = 0;
  for (let at = text.indexOf(character, start); at >= 0 && at < end; at = text.indexOf(character, at + 1)) {
    count++;
    if (at + 1 === end) break;
  }
  return count;
}

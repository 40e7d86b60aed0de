import { fault } from "../../values/fault.ts";

export interface WrapOptions {
  readonly width: number;
  readonly breaksWords: boolean;
  readonly breaksAtHyphens: boolean;
}

function chunksOf(line: string, breaksAtHyphens: boolean): string[] {
  const chunks = line.match(/[\t-\r ]+|[^\t-\r ]+/g) ?? [];
  if (!breaksAtHyphens) return chunks;
  return chunks.flatMap((chunk) =>
    chunk.split(/(?<=\p{L}-?\p{L}-)(?=\p{L}-?\p{L})|(?<=\w)(?=--+\w)|(?<=\w--+)(?=\w)/u),
  );
}

/** Fills lines greedily, as Python's textwrap does. */
export function wrapLine(line: string, { width, breaksWords, breaksAtHyphens }: WrapOptions): string[] {
  if (width < 1) throw fault("wordwrap needs a width of at least 1");
  const pending = chunksOf(line, breaksAtHyphens).reverse();
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && pending.at(-1)?.trim() === "") pending.pop();
    const taken: string[] = [];
    let room = width;
    for (let chunk = pending.pop(); chunk !== undefined; chunk = pending.pop()) {
      let cut = chunk.length;
      if (cut > room) {
        const hyphen = breaksAtHyphens ? (/^-*[^-].*-/.exec(chunk.slice(0, room))?.[0].length ?? room) : room;
        if (chunk.length > width && breaksWords) cut = hyphen;
        else if (taken.length > 0) cut = 0;
        if (/[\udc00-\udfff]/.test(chunk.charAt(cut))) cut++;
      }
      if (cut > 0 || (breaksWords && chunk.length > width)) taken.push(chunk.slice(0, cut));
      if (cut < chunk.length) pending.push(chunk.slice(cut));
      room -= chunk.length;
      if (room < 0) break;
    }
    if (taken.at(-1)?.trim() === "") taken.pop();
    if (taken.length > 0) lines.push(taken.join(""));
  }
  return lines;
}

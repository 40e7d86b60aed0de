import { type SourceLocation, TsdbtError } from "../../errors/error.ts";

/** A template's text, and where in a file it starts. Everything else holds offsets into it. */
export class Source {
  readonly text: string;
  private readonly origin: SourceLocation;
  private lineStarts: number[] | undefined;

  constructor(text: string, origin: SourceLocation) {
    this.text = text;
    this.origin = origin;
  }

  locate(offset: number): SourceLocation {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    const index = lastAtMost(this.lineStarts, offset);
    const { file, line = 1, column = 1 } = this.origin;
    return { file, line: line + index, column: offset - (this.lineStarts[index] ?? 0) + (index === 0 ? column : 1) };
  }

  errorAt(offset: number, message: string, hint?: string): TsdbtError {
    return new TsdbtError("template", message, { location: this.locate(offset), hint });
  }
}

/** The index of the last of the ascending numbers that is not above `target`, or else 0. */
export function lastAtMost(ascending: readonly number[], target: number): number {
  let [low, high] = [0, ascending.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((ascending[middle] ?? 0) <= target) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Jinja prints every kind of line ending as a line feed. */
export function normalizeNewlines(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

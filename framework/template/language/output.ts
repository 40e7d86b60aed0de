import { checkTextLength } from "../values/limits.ts";
import { toText } from "../values/text.ts";
import type { Value } from "../values/value.ts";
import { lastAtMost } from "./source.ts";

/** Collects what a template or macro prints. */
export class Output {
  text = "";

  /** `offset` is where the piece stands in the source. A verbatim piece is a copy of the source from there. */
  write(value: Value, _offset: number, _isVerbatim: boolean): void {
    this.text += toText(value);
    checkTextLength(this.text.length);
  }
}

/** Output that remembers where each piece came from. */
export class TracedOutput extends Output {
  private readonly starts: number[] = [];
  /** For each piece its source offset, complemented when all of the piece comes from one tag. */
  private readonly origins: number[] = [];

  override write(value: Value, offset: number, isVerbatim: boolean): void {
    this.starts.push(this.text.length);
    this.origins.push(isVerbatim ? offset : ~offset);
    super.write(value, offset, isVerbatim);
  }

  sourceOffsetOf(offset: number): number {
    const within = Math.max(0, Math.min(offset, this.text.length - 1));
    const piece = lastAtMost(this.starts, within);
    const origin = this.origins[piece] ?? ~0;
    return origin < 0 ? ~origin : origin + within - (this.starts[piece] ?? 0);
  }
}

/** Output that keeps each printed value as it is. */
export class ValueOutput extends Output {
  readonly values: Value[] = [];

  override write(value: Value, offset: number, isVerbatim: boolean): void {
    this.values.push(value);
    super.write(value, offset, isVerbatim);
  }
}

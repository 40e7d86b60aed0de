import type { SourceLocation } from "../../errors/error.ts";
import { Source } from "./source.ts";
import { readRaw, skipComment, skipString, TAG_START } from "./tokenizer.ts";

export type BlockKind = "macro" | "test" | "materialization" | "snapshot" | "docs";

/** A top-level block of a file, not yet parsed. */
export interface Block {
  readonly kind: BlockKind;
  readonly name: string;
  /** The whole block, with its tags. */
  readonly text: string;
  /** What stands between the tags, less the white space that `-` strips. */
  readonly body: string;
  readonly location: SourceLocation;
  readonly bodyLocation: SourceLocation;
}

interface Tag {
  readonly word: string;
  readonly name: string | undefined;
  readonly start: number;
  readonly end: number;
}

const TAG_WORDS = /[-+]?\s*(\w*)(?:\s+([A-Za-z_]\w*))?/y;
const BLOCK_END_OR_QUOTE = /%\}|['"]/g;
const VARIABLE_END_OR_QUOTE = /\}\}|['"]/g;

function skipTag(source: Source, start: number, isBlock: boolean): number {
  const pattern = isBlock ? BLOCK_END_OR_QUOTE : VARIABLE_END_OR_QUOTE;
  pattern.lastIndex = start + 2;
  while (pattern.test(source.text)) {
    if (source.text[pattern.lastIndex - 1] === "}") return pattern.lastIndex;
    pattern.lastIndex = skipString(source, pattern.lastIndex - 1);
  }
  throw source.errorAt(start, "This tag is never closed", `End it with ${isBlock ? "%}" : "}}"}.`);
}

/** The next `{% %}` tag that is not inside a comment, a string or a raw block. */
function nextTag(source: Source, from: number): Tag | undefined {
  const { text } = source;
  for (TAG_START.lastIndex = from; TAG_START.test(text);) {
    const start = TAG_START.lastIndex - 2;
    const kind = text[start + 1];
    const skipped =
      kind === "%"
        ? readRaw(source, start)?.end
        : kind === "#"
          ? skipComment(source, start)
          : skipTag(source, start, false);
    if (skipped === undefined) {
      TAG_WORDS.lastIndex = start + 2;
      const words = TAG_WORDS.exec(text);
      return { word: words?.[1] ?? "", name: words?.[2], start, end: skipTag(source, start, true) };
    }
    TAG_START.lastIndex = skipped;
  }
  return undefined;
}

function blockBetween(source: Source, open: Tag, close: Tag): Block {
  const { text } = source;
  if (open.name === undefined) {
    const hint = `Write {% ${open.word} my_name %}, with letters, digits and _ in the name.`;
    throw source.errorAt(open.start, `This '${open.word}' has no name`, hint);
  }
  const inner = text.slice(open.end, close.start);
  const body = text[open.end - 3] === "-" ? inner.trimStart() : inner;
  return {
    kind: open.word as BlockKind,
    name: open.name,
    text: text.slice(open.start, close.end),
    body: text[close.start + 2] === "-" ? body.trimEnd() : body,
    location: source.locate(open.start),
    bodyLocation: source.locate(close.start - body.length),
  };
}

/** Finds a file's top-level blocks of the given kinds without parsing them. As in dbt, text between them is ignored. */
export function scanBlocks(text: string, origin: SourceLocation, kinds: readonly BlockKind[]): Block[] {
  const source = new Source(text, origin);
  const unclosed = ({ start, word }: Tag): Error =>
    source.errorAt(start, `This '${word}' is never closed`, `Add {% end${word} %}. These blocks do not nest.`);
  const blocks: Block[] = [];
  let open: Tag | undefined;
  let controlDepth = 0;
  for (let tag = nextTag(source, 0); tag; tag = nextTag(source, tag.end)) {
    if (kinds.includes(tag.word as BlockKind)) {
      if (open) throw unclosed(open);
      if (controlDepth > 0) {
        throw source.errorAt(
          tag.start,
          `A '${tag.word}' cannot stand inside 'if' or 'for'`,
          "Move it to the top level.",
        );
      }
      open = tag;
    } else if (!open) {
      if (tag.word === "if" || tag.word === "for") controlDepth++;
      if (tag.word === "endif" || tag.word === "endfor") controlDepth--;
    } else if (tag.word === `end${open.word}`) {
      blocks.push(blockBetween(source, open, tag));
      open = undefined;
    }
  }
  if (open) throw unclosed(open);
  return blocks;
}

import { createHash } from "node:crypto";
import { MAX_IDENTIFIER_BYTES, type RelationName } from "../quote.ts";

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

/** `stem + suffix` within Postgres's limit. A stem that must be cut gains a hash, so that cut names stay distinct. */
export function fitName(stem: string, suffix = ""): string {
  if (Buffer.byteLength(stem + suffix) <= MAX_IDENTIFIER_BYTES) return stem + suffix;
  const tail = `_${shortHash(stem)}${suffix}`;
  const kept = Array.from(stem);
  while (Buffer.byteLength(kept.join("") + tail) > MAX_IDENTIFIER_BYTES) kept.pop();
  return kept.join("") + tail;
}

export const DRAFT_SUFFIX = "__tsdbt_draft";

/** Where a relation's next version is made: in its own schema, so that default privileges apply. */
export function draftOf(target: RelationName): RelationName {
  return { schema: target.schema, identifier: fitName(target.identifier, DRAFT_SUFFIX) };
}

const ASIDE_MARK = "__tsdbt_old_";

/** A pattern, for Postgres and JavaScript alike, that ends the name of whatever was moved aside. */
export const ASIDE_PATTERN = `${ASIDE_MARK}[0-9]+$`;

/** The name under which an old table or index waits to be dropped. The oid keeps versions apart. */
export function asideName(name: string, oid: number): string {
  return fitName(nameBeforeAside(name), `${ASIDE_MARK}${oid}`);
}

export function nameBeforeAside(name: string): string {
  return name.replace(new RegExp(ASIDE_PATTERN), "");
}

/** A name or message with the target's name for its draft's, also where Postgres cut that short to name a constraint. */
export function withoutDraftName(text: string, target: RelationName): string {
  const draft = draftOf(target).identifier;
  let result = text.replaceAll(draft, () => target.identifier);
  for (let cut = 1; cut < DRAFT_SUFFIX.length - 2; cut++) {
    const start = `${draft.slice(0, -cut)}_`;
    result = result.replaceAll(start, (found, at: number, whole: string) =>
      whole.startsWith(ASIDE_MARK, at + draft.length - DRAFT_SUFFIX.length) ? found : `${target.identifier}_`,
    );
  }
  return result;
}

import { EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import { lastAtMost } from "../template/language/source.ts";

/** Offsets into the text of one YAML value, of the key that it stands under, and of what it holds. */
interface Position {
  readonly offset: number;
  keyOffset?: number;
  readonly children?: Map<string, Position>;
}

export interface LineAndColumn {
  readonly line: number;
  readonly column: number;
}

/** Indexes a YAML text, so that a path into its value gives a line and column. */
export function indexPositions(text: string): (path: readonly PropertyKey[], part?: "key") => LineAndColumn {
  const root = readPositions(text);
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
  return (path, part) => {
    let position = root;
    for (const step of path) {
      const child = position.children?.get(String(step));
      if (child === undefined) break;
      position = child;
    }
    const prefersKey = part === "key" || position.children !== undefined || position.offset < 0;
    const offset = Math.max(0, prefersKey ? (position.keyOffset ?? position.offset) : position.offset);
    const index = lastAtMost(lineStarts, offset);
    return { line: index + 1, column: offset - (lineStarts[index] ?? 0) + 1 };
  };
}

function readPositions(text: string): Position {
  const events = parseEvents(text, {});
  let next = 1;
  const isOpen = (): boolean => next < events.length && events[next]?.type !== EVENT_ID.POP;

  function read(): Position {
    const event = events[next++];
    if (event?.type === EVENT_ID.SCALAR) return { offset: firstCharacter(text, event) };
    if (event?.type === EVENT_ID.ALIAS) return { offset: event.anchorStart };
    if (event?.type !== EVENT_ID.SEQUENCE && event?.type !== EVENT_ID.MAPPING) return { offset: 0 };
    const children = new Map<string, Position>();
    while (isOpen()) {
      const key = events[next];
      const first = read();
      if (event.type === EVENT_ID.SEQUENCE) {
        children.set(String(children.size), first);
      } else {
        const name = key?.type === EVENT_ID.SCALAR ? getScalarValue(text, key) : "";
        children.set(name, { ...read(), keyOffset: first.offset });
      }
    }
    next++;
    return { offset: event.start, children };
  }
  return read();
}

function firstCharacter(text: string, { style, valueStart, valueEnd }: ScalarEvent): number {
  const isBlock = style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK;
  return isBlock ? valueStart + Math.max(0, text.slice(valueStart, valueEnd).search(/\S/)) : valueStart;
}

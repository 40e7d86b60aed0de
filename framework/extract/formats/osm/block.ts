// Field numbers are those of osmformat.proto.
import { MalformedMessage, Message } from "./message.ts";

export const ELEMENTS = ["node", "way", "relation"] as const;

export type Element = (typeof ELEMENTS)[number];

/** Places in the block's string table: a key, its value, the next key and so on. */
export type Tags = readonly number[];

/** Coordinates are in units of 1e-7 degrees, OpenStreetMap's own precision. */
export interface Nodes {
  readonly ids: number[];
  readonly xs: number[];
  readonly ys: number[];
  /** Each node's tags and then a 0, or nothing if no node has any. */
  readonly tags: number[];
}

export interface Way {
  readonly id: number;
  readonly tags: Tags;
  readonly refs: number[];
}

export interface Relation extends Way {
  /** Places in `ELEMENTS`. */
  readonly types: number[];
  readonly roles: number[];
}

const GROUP_FIELDS: Readonly<Record<number, Element>> = { 1: "node", 2: "node", 3: "way", 4: "relation" };
const DENSE_NODES = 2;
const NANODEGREES_PER_UNIT = 100;
const MAX_UNITS = 2 ** 31 - 1;

/** One block of some thousand elements. Its methods throw `MalformedMessage`. */
export class Block {
  readonly elements = new Set<Element>();
  private readonly data: Buffer;
  private readonly groups: Buffer[] = [];
  private readonly stringBounds: number[] = [];
  private readonly strings: (string | undefined)[];
  private readonly literals: (string | undefined)[];
  private granularity = 100;
  private latitudeOffset = 0;
  private longitudeOffset = 0;

  constructor(data: Buffer) {
    this.data = data;
    const block = new Message(data);
    for (let field; (field = block.field(data.length));) {
      if (field === 1) {
        for (const end = block.enter(); block.field(end);) {
          const stringEnd = block.enter();
          this.stringBounds.push(block.pos, (block.pos = stringEnd));
        }
      } else if (field === 2) this.groups.push(block.bytes());
      else if (field === 17) this.granularity = block.readVarint();
      else if (field === 19) this.latitudeOffset = block.readVarint(true);
      else if (field === 20) this.longitudeOffset = block.readVarint(true);
    }
    this.strings = Array(this.stringBounds.length / 2);
    this.literals = Array(this.strings.length);
    for (const group of this.groups) {
      const element = GROUP_FIELDS[new Message(group).field(group.length)];
      if (element) this.elements.add(element);
    }
  }

  string(index: number): string {
    if (!(index < this.strings.length)) throw new MalformedMessage();
    return (this.strings[index] ??= this.data.toString(
      "utf8",
      this.stringBounds[index * 2],
      this.stringBounds[index * 2 + 1],
    ));
  }

  /** A string as JSON. */
  literal(index: number): string {
    return (this.literals[index] ??= JSON.stringify(this.string(index)));
  }

  tag(tags: Tags, key: string): string | undefined {
    for (let at = 0; at < tags.length; at += 2) if (this.string(tags[at]!) === key) return this.string(tags[at + 1]!);
    return undefined;
  }

  tagsJson(tags: Tags): string {
    let json = "{";
    for (let at = 0; at < tags.length; at += 2) {
      json += `${at > 0 ? "," : ""}${this.literal(tags[at]!)}:${this.literal(tags[at + 1]!)}`;
    }
    return `${json}}`;
  }

  /** One entry for each group of nodes. */
  *nodes(): Generator<Nodes> {
    const plain: Nodes = { ids: [], xs: [], ys: [], tags: [] };
    yield* this.each("node", (message, end, field) => {
      if (field === DENSE_NODES) return this.scaled(readDenseNodes(message, end));
      return readNode(message, end, plain);
    });
    yield this.scaled(plain);
  }

  ways(): Iterable<Way> {
    return this.each("way", (message, end) => readWayOrRelation(message, end, false));
  }

  relations(): Iterable<Relation> {
    return this.each("relation", (message, end) => readWayOrRelation(message, end, true));
  }

  private *each<T>(element: Element, read: (message: Message, end: number, field: number) => T | void): Generator<T> {
    for (const group of this.groups) {
      const message = new Message(group);
      for (let field; (field = message.field(group.length));) {
        const item = GROUP_FIELDS[field] === element && read(message, message.enter(), field);
        if (item) yield item;
      }
    }
  }

  private scaled(nodes: Nodes): Nodes {
    if (nodes.xs.length !== nodes.ids.length || nodes.ys.length !== nodes.ids.length) throw new MalformedMessage();
    this.scale(nodes.xs, this.longitudeOffset);
    this.scale(nodes.ys, this.latitudeOffset);
    return nodes;
  }

  private scale(values: number[], offset: number): void {
    const isInUnits = offset === 0 && this.granularity === NANODEGREES_PER_UNIT;
    for (let index = 0; index < values.length; index++) {
      if (!isInUnits) values[index] = Math.round((offset + this.granularity * values[index]!) / NANODEGREES_PER_UNIT);
      if (!(Math.abs(values[index]!) <= MAX_UNITS)) throw new MalformedMessage();
    }
  }
}

function readDenseNodes(message: Message, end: number): Nodes {
  const { ids, xs, ys, tags }: Nodes = { ids: [], xs: [], ys: [], tags: [] };
  for (let field; (field = message.field(end));) {
    if (field === 1) message.deltas(ids);
    else if (field === 8) message.deltas(ys);
    else if (field === 9) message.deltas(xs);
    else if (field === 10) message.numbers(tags);
  }
  return { ids, xs, ys, tags };
}

function readNode(message: Message, end: number, nodes: Nodes): void {
  const keys: number[] = [];
  const values: number[] = [];
  for (let field; (field = message.field(end));) {
    if (field === 1) nodes.ids.push(message.readSVarint());
    else if (field === 2) message.numbers(keys);
    else if (field === 3) message.numbers(values);
    else if (field === 8) nodes.ys.push(message.readSVarint());
    else if (field === 9) nodes.xs.push(message.readSVarint());
  }
  for (const index of pairUp(keys, values)) nodes.tags.push(index);
  nodes.tags.push(0);
}

function readWayOrRelation(message: Message, end: number, isRelation: boolean): Relation {
  let id = 0;
  const [keys, values, refs, types, roles]: [number[], number[], number[], number[], number[]] = [[], [], [], [], []];
  for (let field; (field = message.field(end));) {
    if (field === 1) id = message.readVarint(true);
    else if (field === 2) message.numbers(keys);
    else if (field === 3) message.numbers(values);
    else if (field === (isRelation ? 9 : 8)) message.deltas(refs);
    else if (isRelation && field === 8) message.numbers(roles);
    else if (isRelation && field === 10) message.numbers(types);
  }
  if (isRelation && (types.length !== refs.length || roles.length !== refs.length || types.some((type) => type > 2))) {
    throw new MalformedMessage();
  }
  return { id, tags: pairUp(keys, values), refs, types, roles };
}

function pairUp(keys: readonly number[], values: readonly number[]): Tags {
  if (keys.length !== values.length) throw new MalformedMessage();
  const tags: number[] = [];
  for (let index = 0; index < keys.length; index++) tags.push(keys[index]!, values[index]!);
  return tags;
}

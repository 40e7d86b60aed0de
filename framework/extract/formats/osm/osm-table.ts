import type { Cell, Column, ReadRequest } from "../../source.ts";
import type { Seekable } from "../input.ts";
import { GEOM, type Table, type TableBatch } from "../table.ts";
import { ELEMENTS, type Block, type Element, type Relation } from "./block.ts";
import { IdFilter } from "./id-filter.ts";
import { NodeStore } from "./node-store.ts";
import { PbfFile } from "./pbf-file.ts";
import { nodeShape, OSM_SRID, Shapes } from "./shapes.ts";
import { describesArea, matches, type TagFilter } from "./tags.ts";

export interface OsmOptions {
  readonly element: Element;
  readonly filter: TagFilter | undefined;
  /** What a closed way becomes. With `auto` its tags decide. */
  readonly closedWays: "auto" | "line" | "area";
  warn(message: string): void;
}

type Rows = Cell[][];

const WAY_MEMBER = ELEMENTS.indexOf("way");
const AREA_TYPES = new Set<string | undefined>(["multipolygon", "boundary"]);
const ID: Column = {
  name: "osm_id",
  type: "bigint",
  description: "OpenStreetMap's id, unique within one kind of element.",
};
const TAGS: Column = { name: "tags", type: "jsonb", description: "Every tag, as an object of strings." };
const SHAPE: Column = { name: GEOM, type: "geometry", srid: OSM_SRID };
const COLUMNS: Readonly<Record<Element, readonly Column[]>> = {
  node: [ID, TAGS, { ...SHAPE, geometryType: "Point" }],
  way: [ID, TAGS, { name: "node_ids", type: "bigint[]", description: "The way's nodes, in order." }, SHAPE],
  relation: [
    ID,
    TAGS,
    { name: "members", type: "jsonb", description: "Each member's type, ref and role, in order." },
    SHAPE,
  ],
};

export async function openOsmTable(file: Seekable, options: OsmOptions): Promise<Table> {
  const pbf = await PbfFile.open(file);
  const { element } = options;
  const columns = COLUMNS[element];
  async function* read(request: ReadRequest): AsyncGenerator<TableBatch> {
    const wanted = request.columns.map((column) => columns.indexOf(column));
    let shapeless = 0;
    for await (const rows of { node: readNodes, way: readWays, relation: readRelations }[element](pbf, options)) {
      for (const row of rows) if (row.at(-1) === null) shapeless++;
      yield { rows: wanted.length === columns.length ? rows : rows.map((row) => wanted.map((index) => row[index])) };
    }
    if (shapeless > 0) {
      const cause =
        element === "way"
          ? "nodes of theirs are not in the file"
          : "ways or nodes of theirs are not in the file, or their rings do not close";
      options.warn(`${shapeless.toLocaleString("en-US")} of the ${element}s have a null geom, because ${cause}.`);
    }
  }
  return { description: { columns, publisherKey: [ID.name] }, read };
}

function readNodes(pbf: PbfFile, { filter }: OsmOptions): AsyncIterable<Rows> {
  return pbf.batches("node", function* (block) {
    for (const { ids, xs, ys, tags: allTags } of block.nodes()) {
      for (let index = 0, end = 0; index < ids.length; index++, end++) {
        const start = end;
        while (allTags[end]) end += 2;
        if (start === end && filter) continue;
        const tags = allTags.slice(start, end);
        if (matches(filter, tags, block)) yield [ids[index], block.tagsJson(tags), nodeShape(xs[index]!, ys[index]!)];
      }
    }
  });
}

async function* readWays(pbf: PbfFile, { filter, closedWays }: OsmOptions): AsyncGenerator<Rows> {
  // With a filter, a first pass spares storing the nodes of all other ways.
  const needed = filter && new IdFilter();
  if (needed) {
    await pbf.scan("way", (block) => {
      for (const { tags, refs } of block.ways()) if (matches(filter, tags, block)) needed.addAll(refs);
    });
  }
  const shapes = await loadNodes(pbf, needed);
  yield* pbf.batches("way", function* (block) {
    for (const { id, tags, refs } of block.ways()) {
      if (!matches(filter, tags, block)) continue;
      const isClosed = refs.length > 3 && refs[0] === refs.at(-1);
      const isArea = isClosed && (closedWays === "auto" ? describesArea(tags, block) : closedWays === "area");
      yield [id, block.tagsJson(tags), refs, shapes.way(refs, isArea)];
    }
  });
}

async function* readRelations(pbf: PbfFile, { filter }: OsmOptions): AsyncGenerator<Rows> {
  const relationsOf = (block: Block): Relation[] =>
    [...block.relations()].filter(({ tags }) => matches(filter, tags, block));
  const wayIdsOf = ({ refs, types }: Relation): number[] => refs.filter((_ref, index) => types[index] === WAY_MEMBER);
  const members = new IdFilter();
  await pbf.scan("relation", (block) => relationsOf(block).forEach((relation) => members.addAll(wayIdsOf(relation))));
  const ways = new Map<number, number[]>();
  const needed = new IdFilter();
  await pbf.scan("way", (block) => {
    for (const { id, refs } of block.ways()) {
      if (!members.mayHave(id)) continue;
      ways.set(id, refs.slice());
      needed.addAll(refs);
    }
  });
  const shapes = await loadNodes(pbf, needed);
  yield* pbf.batches("relation", function* (block) {
    for (const relation of relationsOf(block)) {
      const isArea = AREA_TYPES.has(block.tag(relation.tags, "type"));
      const parts = [...new Set(wayIdsOf(relation))].map((id) => ways.get(id));
      // A relation without ways has no shape to miss.
      const shape = parts.length === 0 ? undefined : isArea ? shapes.area(parts) : shapes.lines(parts);
      yield [relation.id, block.tagsJson(relation.tags), membersJson(relation, block), shape];
    }
  });
}

async function loadNodes(pbf: PbfFile, needed: IdFilter | undefined): Promise<Shapes> {
  const store = new NodeStore();
  await pbf.scan("node", (block) => {
    for (const { ids, xs, ys } of block.nodes()) {
      for (let index = 0; index < ids.length; index++) {
        if (needed?.mayHave(ids[index]!) ?? true) store.add(ids[index]!, xs[index]!, ys[index]!);
      }
    }
  });
  return new Shapes(store.seal());
}

function membersJson({ refs, types, roles }: Relation, block: Block): string {
  const members = refs.map(
    (ref, at) => `{"type":"${ELEMENTS[types[at]!]}","ref":${ref},"role":${block.literal(roles[at]!)}}`,
  );
  return `[${members.join()}]`;
}

import * as z from "zod";
import { MAX_IDENTIFIER_BYTES, type RelationName } from "../database/quote.ts";
import { storedRelation } from "../database/stored-name.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { Invocation } from "../invocation.ts";
import { checkShape, textsShape, wholeNumberShape } from "../manifest/check-shape.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import { mapLeaves } from "../manifest/plain-data.ts";
import { Problems } from "../manifest/problems.ts";
import type { Dict, Locate } from "../manifest/project.ts";
import { Float } from "../template/values/value.ts";
import { hashOf } from "./hash.ts";
import type { SourceType } from "./source.ts";
import { SOURCE_TYPES } from "./sources/registry.ts";

export type LoadMode = "replace" | "history" | "append";

/** A source table with its `extract:` block checked. */
export interface ExtractTable {
  readonly id: string;
  /** `source.table`. */
  readonly name: string;
  readonly node: SourceNode;
  readonly relation: RelationName;
  readonly mode: LoadMode;
  /** As written. */
  readonly key: readonly string[];
  readonly exclude: readonly string[];
  readonly volatile: readonly string[];
  readonly retries: number | undefined;
  readonly timeoutSeconds: number | undefined;
  readonly sourceType: SourceType;
  /** The source's own keys, as its schema read them. */
  readonly settings: unknown;
  /** Of every setting that can change what is loaded. */
  readonly configHash: string;
  readonly locate: Locate;
}

const names = textsShape.optional().transform((value) => [value ?? []].flat());

const sharedShape = z.object({
  type: z.string(),
  key: names,
  exclude: names,
  volatile: names,
  mode: z.enum(["replace", "history", "append"]).optional(),
  retries: wholeNumberShape.optional(),
  timeout_seconds: z.number().positive().optional(),
});
const SHARED_KEYS = Object.keys(sharedShape.shape);

/** The nodes that have an `extract:` block. Throws all the mistakes in those blocks at once. */
export async function readExtractTables(invocation: Invocation, nodes: readonly SourceNode[]): Promise<ExtractTable[]> {
  const problems = new Problems(invocation);
  const tables = await Promise.all(nodes.map((node) => readTable(node, invocation.projectDir, problems)));
  problems.throwIfAny();
  return tables.filter((table) => table !== undefined);
}

async function readTable(node: SourceNode, projectDir: string, problems: Problems): Promise<ExtractTable | undefined> {
  const written = problems.attempt(() => node.extract?.settings);
  if (written === undefined || node.extract === undefined) return undefined;
  // Only templates need to tell 3.0 from 3.
  const block = mapLeaves(written, (leaf) => (leaf instanceof Float ? leaf.value : leaf)) as Dict;
  const locate: Locate = node.extract.locate;
  const options = { problems, unknownKeys: "error", label: "extract" } as const;
  const shared = checkShape(sharedShape, { value: block, locate }, options);
  if (shared === undefined) return undefined;

  const types = Object.keys(SOURCE_TYPES);
  if (!types.includes(shared.type)) {
    const hint = didYouMean(shared.type, types) ?? `The types are ${types.join(", ")}.`;
    problems.error(`Unknown extract type '${shared.type}'.`, locate(["type"]), hint);
    return undefined;
  }
  const sourceType = await SOURCE_TYPES[shared.type]?.({ settings: block, projectDir, locate }).catch(
    (error: unknown) => {
      if (!(error instanceof TsdbtError)) throw error;
      problems.report("error", error);
    },
  );
  if (sourceType === undefined) return undefined;
  const own = Object.fromEntries(Object.entries(block).filter(([key]) => !SHARED_KEYS.includes(key)));
  const settings = checkShape(withSharedKeys(sourceType.settings), { value: own, locate }, options);

  const { key, exclude, volatile, mode = key.length > 0 ? "history" : "replace" } = shared;
  if ((mode === "history") !== key.length > 0) {
    const message = mode === "history" ? "Mode history needs a `key`." : `Mode ${mode} takes no \`key\`.`;
    problems.error(
      message,
      locate(["mode"]),
      "A `key` keeps history. Without one, a table is replaced or appended to.",
    );
  }
  const { schema, identifier } = storedRelation(node.relation);
  if (Buffer.byteLength(identifier) > MAX_IDENTIFIER_BYTES) {
    problems.error(`The table name '${identifier}' is over Postgres's ${MAX_IDENTIFIER_BYTES} bytes.`, node.location);
  }
  return {
    id: node.uniqueId,
    name: `${node.sourceName}.${node.name}`,
    node,
    relation: { schema, identifier },
    mode,
    key,
    exclude,
    volatile,
    retries: shared.retries,
    timeoutSeconds: shared.timeout_seconds,
    sourceType,
    settings,
    configHash: hashOf([
      shared.type,
      sourceType.fingerprint,
      mode,
      key,
      exclude,
      volatile,
      Object.entries(own).sort(([a], [b]) => (a < b ? -1 : 1)),
    ]),
    locate,
  };
}

/** So that a slip in a shared key, such as `exlude`, gets its suggestion. */
function withSharedKeys(schema: z.ZodType): z.ZodType {
  const keys = Object.fromEntries(SHARED_KEYS.map((key) => [key, z.unknown().optional()]));
  return schema instanceof z.ZodObject ? schema.safeExtend(keys as never) : schema;
}

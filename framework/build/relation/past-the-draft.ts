import { quoteRelation } from "../../database/quote.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import type { Job } from "../materializations/materialization.ts";
import { traceReads } from "../proofs/trace.ts";
import type { Run } from "../run.ts";
import { readsOfTest } from "../tests/test-proofs.ts";
import type { RenderedGates } from "./gate.ts";

type Place = Pick<Job, "connection" | "target" | "draft">;

async function readsFinalName(run: Run, place: Place, test: TestNode, sql: string): Promise<boolean> {
  const { connection, target, draft } = place;
  const rest = sql.replaceAll(draft.identifier, "").toLowerCase();
  const name = target.identifier.toLowerCase();
  // Most tests are generic ones that are given nothing but the draft, and need no parsing.
  if (test.generic && test.dependsOn.length === 1 && !rest.includes(name)) return false;
  const { cache } = run.prover;
  const trace = await traceReads(connection, cache, await readsOfTest(test, sql), { except: draft });
  const inString = [`'${name}'`, `.${name}'`, `"${name}"'`].some((ending) => rest.includes(ending));
  // A look into the catalog is among the things that cannot be traced.
  if (inString && trace.doubt !== undefined) return true;
  const namesakes = trace.relations.filter(
    (read) => read.name === target.identifier && (read.schema ?? target.schema) === target.schema,
  );
  const facts = await cache.relations.get(connection, namesakes);
  return facts.some((fact) => fact === null || quoteRelation(fact) === quoteRelation(target));
}

/**
 * Whether a test would judge the previous version instead of the draft: it spells the table's name out,
 * reads it through a view or function, or looks it up in the catalog.
 */
export async function readsPastTheDraft(run: Run, place: Place, gates: RenderedGates): Promise<boolean> {
  for (const [test, rendered] of gates) {
    if ("sql" in rendered && (await readsFinalName(run, place, test, rendered.sql))) return true;
  }
  return false;
}

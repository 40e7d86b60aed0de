import { ensureSchema } from "../../database/catalog.ts";
import { storedRelation } from "../../database/stored-name.ts";
import type { TestNode } from "../../manifest/nodes.ts";
import type { RenderScope } from "../../template/renderer.ts";
import type { Run } from "../run.ts";
import { storesFailures, type TestSql } from "./test-sql.ts";

/** Whether the project has its own way to count a test's failures. */
export function isCountedByMacros({ renderer }: Run, node: TestNode): boolean {
  return renderer.hasUserMaterialization(node) || renderer.replacesBuiltIn("get_test_sql", node);
}

/** Renders a test. If the project's macros count its failures, that happens here too, since it is template work. */
export async function compileTest(run: Run, node: TestNode, scope: RenderScope): Promise<TestSql> {
  const compiled = await run.renderer.compile(node, scope);
  if (!isCountedByMacros(run, node)) return compiled;
  if (storesFailures(node, run.invocation)) {
    await ensureSchema(await scope.connect(), storedRelation(node.relation).schema);
  }
  let keepsOwnFailures = true;
  const materializeAs = (): Promise<string> => {
    keepsOwnFailures = false;
    return Promise.resolve("");
  };
  const count = await run.renderer.countFailures(node, compiled, { ...scope, materializeAs });
  return { ...compiled, count, keepsOwnFailures };
}

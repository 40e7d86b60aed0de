import type { SqlNode } from "../../manifest/nodes.ts";
import { renderGenericTest } from "../context/generic-test.ts";
import { nodeTemplate } from "../parse/node-template.ts";
import type { CompiledSql, RenderScope } from "../renderer.ts";
import type { Steps } from "../values/value.ts";
import { type Cte, injectCtes } from "./inject-ctes.ts";
import { cteNameOf, isEphemeral } from "./parents.ts";
import { RunContext, type RunWorkspace } from "./run-context.ts";

function* renderOwnSql(node: SqlNode, context: RunContext): Steps<CompiledSql> {
  if (node.refusal && node.path.endsWith(".py")) throw node.refusal;
  if (node.resourceType === "test" && node.generic) {
    const { failingRows, probe } = yield* renderGenericTest(node.generic, context, node.location);
    return { sql: failingRows, probe, locate: () => node.location };
  }
  const { text, locate } = yield* nodeTemplate(context.macros, node.rawCode, node.location).render(context);
  return { sql: text, locate };
}

/** Adds the CTEs that a rendering needs, each after those that it reads itself. */
function* collectCtes({ inlined, workspace, scope }: RunContext, ctes: Map<string, Cte>): Steps<void> {
  for (const parent of inlined) {
    if (ctes.has(parent.uniqueId)) continue;
    let body: Cte["body"] | undefined = scope.unitTest?.inputs.get(parent.uniqueId);
    if (body === undefined && isEphemeral(parent)) {
      // The window and the extra names belong to the node that is being built.
      const context = new RunContext(workspace, { connect: scope.connect, redirect: scope.redirect }, { node: parent });
      body = yield* renderOwnSql(parent, context);
      yield* collectCtes(context, ctes);
    }
    ctes.set(parent.uniqueId, { name: cteNameOf(parent), body: body ?? "" });
  }
}

export function* compileNode(workspace: RunWorkspace, node: SqlNode, scope: RenderScope): Steps<CompiledSql> {
  const context = new RunContext(workspace, scope, { node });
  const own = yield* renderOwnSql(node, context);
  if (context.inlined.size === 0) return own;
  const ctes = new Map<string, Cte>();
  yield* collectCtes(context, ctes);
  return injectCtes(own, [...ctes.values()]);
}

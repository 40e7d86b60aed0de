import { nodeToDict } from "../manifest/artifact/node-dict.ts";
import type { OperationNode } from "../manifest/nodes.ts";
import type { Dict, Project } from "../manifest/project.ts";
import { resultObject } from "../template/objects/run-result.ts";
import { resultEntry } from "./artifacts/run-results.ts";
import { withPostgis } from "./postgis.ts";
import { isFailure, type NodeResult, type Verdict, verdictOfError } from "./result.ts";
import { type Run, scopeOf } from "./run.ts";
import { runStatements } from "./statement.ts";
import { isBuilt } from "./steps.ts";

export function operationsOf(project: Project, when: OperationNode["when"]): OperationNode[] {
  return [...project.nodes.values()]
    .filter((node) => node.resourceType === "operation")
    .filter((node) => node.when === when);
}

/** What `on-run-end` hooks see of the run. */
export function endOfRunContext(run: Run, results: readonly NodeResult[]): Dict {
  const ran = results.filter(({ node }) => node.resourceType !== "operation");
  const relations = ran.flatMap(({ node, outcome }) =>
    isBuilt(node) && outcome.status === "success" ? [node.relation] : [],
  );
  const schemas = new Map(relations.map(({ database, schema }) => [schema, [database, schema]]));
  return {
    results: ran.map((result) => {
      const entry = resultEntry(result, run.invocation);
      return resultObject(entry, { ...nodeToDict(result.node, run.project), compiled_code: entry.compiled_code });
    }),
    schemas: [...schemas.keys()],
    database_schemas: [...schemas.values()],
  };
}

/** Runs project hooks in order, outside a transaction, until one fails. Tells whether none did. */
export async function runOperations(run: Run, operations: readonly OperationNode[], extra?: Dict): Promise<boolean> {
  let healthy = true;
  for (const node of operations) {
    if (!healthy || run.invocation.signal.aborted) {
      run.report(node, { status: "skipped", message: "" }, 0);
      continue;
    }
    const started = performance.now();
    const { verdict } = await run.database.withConnection((connection) =>
      withPostgis(run, connection, async (): Promise<{ verdict: Verdict }> => {
        try {
          const compiled = await run.renderer.compile(node, { ...scopeOf(run, connection), extra });
          if (compiled.sql.trim() !== "") await runStatements(connection, [compiled]);
          if (connection.transactionStatus !== "idle") await connection.execute("commit");
          return { verdict: { status: "success", message: "", compiledSql: compiled.sql } };
        } catch (error) {
          return { verdict: verdictOfError(node, error) };
        }
      }),
    );
    run.report(node, verdict, performance.now() - started);
    healthy = !isFailure(verdict);
  }
  return healthy;
}

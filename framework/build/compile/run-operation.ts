import type { Connection } from "../../database/connection.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Outcome } from "../../events.ts";
import type { Invocation } from "../../invocation.ts";
import { writeManifest } from "../../manifest/artifact/manifest-json.ts";
import { loadProject } from "../../manifest/load-project.ts";
import { isDict } from "../../manifest/plain-data.ts";
import type { Dict } from "../../manifest/project.ts";
import { parseYaml } from "../../manifest/yaml.ts";
import { macrosOf } from "../../template/macros/registry.ts";
import { writeRunResults } from "../artifacts/run-results.ts";
import { Preview } from "./preview.ts";

function parseArguments(text: string): Dict {
  const args = parseYaml(text, "--args").value ?? {};
  if (isDict(args)) return args;
  throw new TsdbtError("usage", "--args must be a YAML mapping.", { hint: "For example: --args '{days: 7}'" });
}

/** As in dbt, a transaction that the macro leaves open is rolled back. Unlike dbt, lost writes are reported. */
async function warnOfLostWrites(connection: Connection | undefined, invocation: Invocation): Promise<void> {
  if (connection?.transactionStatus !== "open") return;
  const { rows } = await connection.query("select where txid_current_if_assigned() is not null");
  if (rows.length === 0) return;
  const problem = new TsdbtError("template", "The macro left its transaction open, so its writes were rolled back.", {
    hint: "End it with {% do adapter.commit() %}, or use run_query(), which needs no commit.",
  });
  invocation.emit({ kind: "warning", problem });
}

/** Calls one macro, as a task of its own. */
export async function runOperation(invocation: Invocation, macroName: string, argsYaml = ""): Promise<void> {
  const args = parseArguments(argsYaml);
  const project = await loadProject(invocation);
  const definition = macrosOf(project).findOperation(macroName);
  const task = { id: definition?.uniqueId ?? `macro.dbt.${macroName}`, name: macroName, label: "operation" };
  const preview = await Preview.of(project, invocation);
  const startedMs = performance.now();
  let outcome: Omit<Outcome, "durationMs"> = { status: "success", message: "OK" };
  try {
    await preview.withScope("", async (scope) => {
      let used: Connection | undefined;
      const connect = async (): Promise<Connection> => (used = await scope.connect());
      await preview.renderer.callMacro(macroName, args, { ...scope, connect });
      await warnOfLostWrites(used, invocation);
    });
  } catch (error) {
    if (!(error instanceof TsdbtError) || error.code === "usage") throw error;
    outcome = { status: "error", message: error.message, error };
  } finally {
    await preview.close();
  }
  const timed = { ...outcome, durationMs: performance.now() - startedMs };
  invocation.emit({ kind: "finished", task, outcome: timed });
  if (invocation.flags.writeJson === false) return;
  writeManifest(project, invocation);
  const result = {
    node: { uniqueId: task.id, resourceType: "macro" } as const,
    outcome: timed,
    finishedAt: new Date(),
  };
  writeRunResults(project, invocation, [result], { macro: macroName });
}

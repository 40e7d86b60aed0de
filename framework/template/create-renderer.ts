import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { Invocation } from "../invocation.ts";
import type { SqlNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { commit } from "./adapter/statements.ts";
import { callValue } from "./language/template.ts";
import { type MacroDefinition, macrosOf } from "./macros/registry.ts";
import { entriesOf } from "./objects/arguments.ts";
import { ResultTable } from "./objects/result-table.ts";
import { nodeTemplate } from "./parse/node-template.ts";
import type { Renderer } from "./renderer.ts";
import { compileNode } from "./run/compile-node.ts";
import { importData } from "./run/import-data.ts";
import { RunContext, type RunWorkspace } from "./run/run-context.ts";
import { isTruthy, type Value } from "./values/value.ts";
import { NO_KEYWORDS } from "./values/native.ts";
import { toPlain } from "./values/plain.ts";
import { runAsync } from "./values/steps.ts";
import { toText } from "./values/text.ts";

/** `selected` holds the unique ids that templates see as `selected_resources`. */
export function createRenderer(project: Project, invocation: Invocation, selected: Iterable<string> = []): Renderer {
  const macros = macrosOf(project);
  const workspace: RunWorkspace = { settings: project, invocation, macros, selected, compiledSql: new Map() };

  function materializationOf({ config: { materialized } }: SqlNode): MacroDefinition | undefined {
    return typeof materialized === "string" ? macros.findMaterialization(materialized) : undefined;
  }

  /** Runs a node's materialization as a macro, and returns the result of its main statement. */
  async function materialize(node: SqlNode, context: RunContext): Promise<Record<string, Value>> {
    const definition = materializationOf(node);
    const macro = definition?.macro ?? context.builtIn(`materialization_${node.resourceType}_default`) ?? null;
    await runAsync(callValue(macro, [], NO_KEYWORDS, context, node.location));
    const main = context.results.get("main");
    if (main !== undefined) return Object.fromEntries(entriesOf(main));
    throw new TsdbtError("template", `The materialization ran no statement named 'main'.`, {
      location: definition?.location,
      hint: "Build the relation inside {% call statement('main') %}.",
    });
  }

  return {
    async compile(node, scope) {
      workspace.compiledSql.delete(node.uniqueId);
      const compiled = await runAsync(compileNode(workspace, node, scope));
      if (node.resourceType !== "test" && !scope.unitTest) workspace.compiledSql.set(node.uniqueId, compiled.sql);
      return compiled;
    },

    async renderHook(node, hook, scope) {
      const template = nodeTemplate(macros, hook.sql, hook.location ?? node.location);
      const { text, locate } = await runAsync(template.render(new RunContext(workspace, scope, { node })));
      return { sql: text, locate };
    },

    hasUserMacro: (name, node) => macros.find(name, node?.packageName ?? project.name) !== undefined,

    replacesBuiltIn: (name, node) => macros.replacementOf(name, node.packageName) !== undefined,

    async callMacro(name, args, scope, node) {
      const definition = node ? macros.find(name, node.packageName) : macros.findOperation(name);
      const context = new RunContext(workspace, scope, { node, packageName: definition?.packageName });
      const macro = definition?.macro ?? context.builtIn(name.replace(/^dbt\./, ""));
      if (macro === undefined) {
        const names = macros.all().map((it) => (name.includes(".") ? `${it.packageName}.${it.name}` : it.name));
        throw new TsdbtError("usage", `There is no macro named '${name}'.`, { hint: didYouMean(name, names) });
      }
      const kwargs = new Map(Object.entries(args).map(([key, data]) => [key, importData(data)]));
      const origin = node?.location ?? definition?.location ?? { file: project.format };
      return toPlain(await runAsync(callValue(macro, [], kwargs, context, origin)));
    },

    hasUserMaterialization: (node) => materializationOf(node) !== undefined,

    async runUserMaterialization(node, compiled, scope) {
      const context = new RunContext(workspace, scope, { node, compiled });
      const { response = null } = await materialize(node, context);
      // dbt would roll back without a word and report success.
      await commit(context.session);
      return toText(response);
    },

    async countFailures(node, compiled, scope) {
      const { table } = await materialize(node, new RunContext(workspace, scope, { node, compiled }));
      const row = table instanceof ResultTable && table.cells.length === 1 ? table.cells[0] : undefined;
      if (table instanceof ResultTable && row?.length === 3) {
        const read = (name: string): Value => table.keyReader(name)(row);
        return [Number(toText(read("failures") ?? 0)), isTruthy(read("should_warn")), isTruthy(read("should_error"))];
      }
      throw new TsdbtError("template", "A test's main statement must give one row of three columns.", {
        location: (materializationOf(node) ?? macros.replacementOf("get_test_sql", node.packageName))?.location,
        hint: "Select failures, should_warn and should_error, with fetch_result=true.",
      });
    },
  };
}

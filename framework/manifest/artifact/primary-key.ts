import type { GenericTest, ModelNode } from "../nodes.ts";
import { addTo, distinct, listOf } from "../plain-data.ts";
import type { Project } from "../project.ts";

const testsByProject = new WeakMap<Project["nodes"], Map<string, GenericTest[]>>();

function testsOn(model: ModelNode, { nodes }: Project): readonly GenericTest[] {
  let tests = testsByProject.get(nodes);
  if (tests === undefined) {
    tests = new Map();
    for (const node of nodes.values()) {
      if (node.resourceType === "test" && node.generic && node.attachedTo) addTo(tests, node.attachedTo, node.generic);
    }
    testsByProject.set(nodes, tests);
  }
  return tests.get(model.uniqueId) ?? [];
}

/** The key that catalogs show for a model: its constraint, or else what its tests imply. */
export function primaryKeyOf(model: ModelNode, project: Project): readonly string[] {
  const isKey = ({ type }: { readonly type: string }): boolean => type === "primary_key";
  const declared =
    model.constraints.find(isKey)?.columns ?? model.columns.find((column) => column.constraints.some(isKey))?.name;
  if (declared !== undefined) return listOf(declared);
  const tested = (...names: string[]): string[] =>
    testsOn(model, project)
      .filter((test) => names.includes(test.name))
      .flatMap((test) => listOf(test.arguments.column_name ?? test.arguments.combination_of_columns))
      .filter((column) => typeof column === "string");
  const unique = distinct(tested("unique", "unique_combination_of_columns")).sort();
  const notNull = tested("not_null");
  const both = unique.filter((column) => notNull.includes(column));
  return both.length > 0 ? both : unique;
}

import type { Connection } from "../database/connection.ts";
import { quoteLiteral, quoteRelation, type RelationName } from "../database/quote.ts";
import type { State } from "../database/state/open-state.ts";
import { PROOFS, RELATIONS, RUNS, WITHHELD } from "../database/state/tables/builds.ts";
import type { Outcome } from "../events.ts";
import type { Invocation } from "../invocation.ts";
import type { Proof } from "./proofs/proof.ts";
import { isFailure, type NodeResult } from "./result.ts";

export interface Builder {
  readonly project: string;
  readonly target: string;
  readonly managedPrivileges: readonly string[];
}

export interface Withheld {
  readonly at: string;
  readonly tests: readonly { readonly name: string; readonly storedIn?: RelationName }[];
}

/** What earlier runs recorded, as of the start of this one. */
export interface Records {
  readonly proofs: ReadonlyMap<string, Proof>;
  /** By quoted relation name, for every project and target. */
  readonly builders: ReadonlyMap<string, Builder>;
  readonly withheld: ReadonlyMap<string, Withheld>;
}

function literals(...values: readonly string[]): string {
  return values.map(quoteLiteral).join(", ");
}

function ours(state: State): string {
  return `(project, target) = (${literals(state.project, state.target)})`;
}

export async function readRecords(connection: Connection, state: State | undefined): Promise<Records> {
  const results =
    state &&
    (await connection.execute(
      `select node_id, proof from ${state.table(PROOFS)} where ${ours(state)};
     select schema_name, relation_name, project, target, managed_privileges from ${state.table(RELATIONS)};
     select node_id, to_char(withheld_at, 'YYYY-MM-DD HH24:MI TZ'), tests from ${state.table(WITHHELD)} where ${ours(state)}`,
    ));
  const rowsAt = (index: number): [string, string, string, string, string][] => (results?.[index]?.rows ?? []) as never;
  return {
    proofs: new Map(rowsAt(0).map(([id, proof]) => [id, JSON.parse(proof) as Proof])),
    builders: new Map(
      rowsAt(1).map(([schema, identifier, project, target, privileges]) => [
        quoteRelation({ schema, identifier }),
        { project, target, managedPrivileges: JSON.parse(privileges) as string[] },
      ]),
    ),
    withheld: new Map(rowsAt(2).map(([id, at, tests]) => [id, { at, tests: JSON.parse(tests) as Withheld["tests"] }])),
  };
}

export function planProofs(state: State, proofs: ReadonlyMap<string, Proof>): string[] {
  if (proofs.size === 0) return [];
  // In one order, so that two runs cannot deadlock on the rows.
  const rows = [...proofs.keys()]
    .sort()
    .map((id) => `(${literals(state.project, state.target, id, JSON.stringify(proofs.get(id)))})`);
  return [
    `insert into ${state.table(PROOFS)} values ${rows.join(", ")}
     on conflict (project, target, node_id) do update set proof = excluded.proof`,
  ];
}

export function planBuilder(
  state: State,
  nodeId: string,
  relation: RelationName,
  managedPrivileges: readonly string[],
): string {
  const values = literals(
    relation.schema,
    relation.identifier,
    state.project,
    state.target,
    nodeId,
    JSON.stringify(managedPrivileges),
  );
  return `insert into ${state.table(RELATIONS)} values (${values}, now())
    on conflict (schema_name, relation_name) do update set (project, target, node_id, managed_privileges, published_at) =
      (excluded.project, excluded.target, excluded.node_id, excluded.managed_privileges, excluded.published_at)`;
}

export function planWithheld(state: State, nodeId: string, tests: Withheld["tests"]): string {
  return `insert into ${state.table(WITHHELD)}
    values (${literals(state.project, state.target, nodeId)}, now(), ${quoteLiteral(JSON.stringify(tests))})
    on conflict (project, target, node_id) do update set (withheld_at, tests) = (excluded.withheld_at, excluded.tests)`;
}

export function planNoLongerWithheld(state: State, nodeId: string): string {
  return `delete from ${state.table(WITHHELD)} where ${ours(state)} and node_id = ${quoteLiteral(nodeId)}`;
}

/** The `counts` and `failures` of a row of the run log, as SQL. */
export function runTotals({ secrets }: Invocation, outcomes: readonly (readonly [string, Outcome])[]): string {
  const counts: Record<string, number> = {};
  for (const [, outcome] of outcomes) {
    const kind = outcome.qualifier ?? outcome.status;
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  const failures = outcomes
    .filter(([, outcome]) => isFailure(outcome))
    .map(([id, outcome]) => ({ node_id: id, message: secrets.redact(outcome.message) }));
  return literals(JSON.stringify(counts), JSON.stringify(failures));
}

export function planRunLog(state: State, invocation: Invocation, results: readonly NodeResult[]): string {
  const outcomes = results.map(({ node, outcome }) => [node.uniqueId, outcome] as const);
  return `insert into ${state.table(RUNS)} values (
    ${literals(invocation.id, state.project, state.target, invocation.command, invocation.startedAt.toISOString())},
    now(), ${runTotals(invocation, outcomes)})`;
}

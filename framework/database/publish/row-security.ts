import type { Connection } from "../connection.ts";
import { loadSqlParser, walkTree } from "../query-tree.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../quote.ts";
import type { Succession } from "./copy-view.ts";
import { type Rescue, runOrRefuse } from "./refusals.ts";
import type { Surveyed } from "./survey.ts";

/** A policy that a hook made again wins over the old one. */
function policiesToCarry({ old, next }: Succession): Surveyed["policies"] {
  return old.policies.filter((policy) => !next.policies.some(({ name }) => name === policy.name));
}

/** The old version's row security, for the new one at `place`: by default, once it has the old one's name. */
export function planRowSecurity(root: Succession, place: RelationName = root.old): Rescue[] {
  const { old } = root;
  const table = quoteRelation(place);
  const what = `row security on ${quoteRelation(old)}`;
  return [
    ...(old.rowSecurity ? [{ what, statement: `alter table ${table} enable row level security` }] : []),
    ...(old.forcesRowSecurity ? [{ what, statement: `alter table ${table} force row level security` }] : []),
    ...policiesToCarry(root).map(({ name, clauses }) => ({
      what: `policy ${quoteIdentifier(name)} on ${quoteRelation(old)}`,
      statement: `create policy ${quoteIdentifier(name)} on ${table} ${clauses}`,
    })),
  ];
}

/** In a policy's subqueries, Postgres qualifies the table's columns by its name. */
async function qualifiedByDraft(statement: string, { old, next }: Succession): Promise<string> {
  const starts: number[] = [];
  walkTree((await loadSqlParser())(statement), (field, node) => {
    const parts = field === "ColumnRef" ? (node.fields as { String?: { sval: string } }[]) : [];
    if (parts.length === 2 && parts[0]?.String?.sval === old.identifier) starts.push(node.location as number);
  });
  const bytes = Buffer.from(statement);
  let edited = statement;
  for (const start of starts.sort((a, b) => b - a).map((byte) => bytes.toString("utf8", 0, byte).length)) {
    const rest = edited.slice(start).replace(/^(?:"(?:[^"]|"")*"|[^.]+)/, () => quoteIdentifier(next.identifier));
    edited = edited.slice(0, start) + rest;
  }
  return edited;
}

/** Holds the draft to the old version's policies during `work`, in which other roles' materialized views read it. */
export async function withOldPolicies(
  connection: Connection,
  root: Succession,
  work: () => Promise<void>,
): Promise<void> {
  for (const { what, statement } of planRowSecurity(root, root.next)) {
    await runOrRefuse(connection, root.old, [{ what, statement: await qualifiedByDraft(statement, root) }]);
  }
  await work();
  for (const { name } of policiesToCarry(root)) {
    await connection.execute(`drop policy ${quoteIdentifier(name)} on ${quoteRelation(root.next)}`);
  }
}

/** A draft that is committed has its grants but no policies yet, so under row security it must show no row. */
export function planHiddenDraft(draft: RelationName, target: RelationName): string {
  return `do ${quoteLiteral(`begin
    if (select relrowsecurity from pg_class where oid = to_regclass(${quoteLiteral(quoteRelation(target))})) then
      alter table ${quoteRelation(draft)} enable row level security;
    end if;
  end`)}`;
}

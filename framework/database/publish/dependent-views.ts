import type { Connection } from "../connection.ts";
import type { RelationName } from "../quote.ts";

/** A view or materialized view that reads a relation, directly or through other views. */
export interface DependentView extends RelationName {
  readonly oid: number;
  readonly materialized: boolean;
  /** The oids that it reads directly, among the relation and its other dependents. */
  readonly parents: readonly number[];
}

const DEPENDENTS = `with recursive edges (oid, parent) as (
    select $1::oid, null::oid
    union
    select readers.ev_class, edges.oid
    from edges, lateral (
      select (select ev_class from pg_rewrite where oid = objid and rulename = '_RETURN')
      from pg_depend
      where refclassid = 'pg_class'::regclass and refobjid = edges.oid and classid = 'pg_rewrite'::regclass
      offset 0
    ) as readers
    where readers.ev_class <> edges.oid
  )
  select found.*, c.relname as identifier, c.relkind = 'm' as materialized,
    (select nspname from pg_namespace where oid = c.relnamespace) as schema
  from (select oid, json_agg(parent::bigint) as parents from edges where oid <> $1::oid group by oid) as found,
    lateral (select * from pg_class where oid = found.oid offset 0) as c
  order by found.oid`;

/** The views on a relation, each after those that it reads. */
export async function readDependentViews(connection: Connection, oid: number): Promise<DependentView[]> {
  const { rows } = await connection.query<DependentView>(DEPENDENTS, [oid]);
  const unplaced = new Map(rows.map((view) => [view.oid, view]));
  const ordered: DependentView[] = [];
  function place(viewOid: number): void {
    const view = unplaced.get(viewOid);
    if (view === undefined) return;
    unplaced.delete(viewOid);
    view.parents.forEach(place);
    ordered.push(view);
  }
  for (const view of rows) place(view.oid);
  return ordered;
}

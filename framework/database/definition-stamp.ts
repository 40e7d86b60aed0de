/** Sums up catalog rows by the transactions that wrote them. Such an id never comes back, so neither does a stamp. */
export function stampOf(rows: string, alias: string): string {
  return `(select count(*) || '/' || coalesce(sum(${alias}.xmin::text::bigint), 0) from ${rows})`;
}

/**
 * SQL for a text that changes with the name, owner, grants or options in the `pg_class` row called `c`,
 * or its columns, query, policies, indexes, constraints or comments. Vacuum, analyze and a repeated grant leave it alone.
 */
export const DEFINITION_STAMP = `concat_ws(':', c.oid,
  hashtextextended(row(c.relnamespace, c.relname, c.relowner, c.relacl, c.reloptions, c.relpersistence,
    c.relispopulated, c.relrowsecurity, c.relforcerowsecurity)::text, 0),
  ${stampOf("pg_attribute a where a.attrelid = c.oid and a.attnum > 0", "a")},
  ${stampOf("pg_rewrite r where r.ev_class = c.oid", "r")},
  ${stampOf("pg_policy p where p.polrelid = c.oid", "p")},
  ${stampOf("pg_index i join pg_class ic on ic.oid = i.indexrelid where i.indrelid = c.oid", "ic")},
  ${stampOf("pg_constraint k where k.conrelid = c.oid", "k")},
  ${stampOf("pg_description d where d.objoid = c.oid and d.classoid = 'pg_class'::regclass", "d")})`;

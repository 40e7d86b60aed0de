import { quoteRelation } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import { acceptHint, describeDrift, driftBetween, type Drift } from "../columns/ledger.ts";
import type { SchemaSnapshot } from "../snapshot.ts";
import { updateRawState } from "../store/raw-table.ts";
import type { Landing } from "./landing.ts";

/**
 * A view on a removed or retyped column would show nulls the moment the load is published, with no build to stop it.
 * So while such a change is not accepted, it is recorded and the load refused.
 */
export async function refuseDriftUnderViews(landing: Landing, snapshot: SchemaSnapshot): Promise<void> {
  const { connection, state, table, raw } = landing;
  if (raw.relkind === undefined || raw.state === undefined) return;
  const drift = driftBetween(raw.state.ledger, snapshot.columns);
  if (drift.length === 0) return;
  const { rows } = await connection.query<{ view: string }>(
    `select distinct ev_class::regclass::text as view
     from pg_catalog.pg_depend
     join pg_catalog.pg_rewrite on pg_rewrite.oid = objid and classid = 'pg_rewrite'::regclass
     join pg_catalog.pg_attribute on (attrelid, attnum) = (refobjid, refobjsubid)
     where refclassid = 'pg_class'::regclass and refobjid = to_regclass($1) and attname = any ($2::text[])
     order by view`,
    [quoteRelation(table.relation), drift.map(({ rawName }) => rawName)],
  );
  if (rows.length === 0) return;
  if (connection.transactionStatus !== "idle") await connection.execute("rollback");
  await updateRawState(connection, state, table.relation, { ...raw.state, snapshot, proof: undefined });
  throw new TsdbtError("data", `At the publisher of ${table.name}, ${describeDrift(drift)}.`, {
    details: [`The load was not published, because these views read it: ${rows.map(({ view }) => view).join(", ")}.`],
    hint: acceptHint(table.name),
  });
}

/** Reminds the user of what waits for `tsdbt accept`. */
export function warnOfPending({ table, report }: Landing, snapshot: SchemaSnapshot, drift: readonly Drift[]): void {
  if (drift.length > 0) report.warn(`At the publisher, ${describeDrift(drift)}. ${acceptHint(table.name)}`);
  const held = snapshot.columns.filter(({ status }) => status === "held").map(({ rawName }) => rawName);
  if (held.length === 0) return;
  report.warn(
    `New and not fetched, since the table has exclusions: ${held.join(", ")}. ` +
      `Add what is private to \`exclude\`, then run: tsdbt accept ${table.name}`,
  );
}

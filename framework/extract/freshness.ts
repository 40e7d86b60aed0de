import { findState } from "../database/state/open-state.ts";
import { askVersion, isSameVersion, withSource } from "./open-source.ts";
import { runTables, type TablesRun } from "./run-tables.ts";
import { readRawTable, standingProof } from "./store/raw-table.ts";

/** Asks each publisher whether an extract would have work to do. Writes nothing. */
export async function checkFreshness(run: TablesRun): Promise<"new" | "nothing new" | "failed"> {
  const { invocation, project, database } = run;
  const outcomes = await runTables(run, "freshness", async (table, report) => {
    const { raw, proof } = await database.withConnection(async (connection) => {
      const found = await readRawTable(connection, await findState(connection, project), table.relation);
      return { raw: found, proof: await standingProof(connection, table, found) };
    });
    const quiet = { ...report, warn: (message: string) => report.note(message) };
    const version = await withSource(invocation, table, quiet, (source) => askVersion(source, proof?.version));
    const edited = version?.editedAt ? ` (edited ${version.editedAt.toISOString().slice(0, 19)}Z)` : "";
    if (version && proof?.version && isSameVersion(version, proof.version)) {
      return { message: `nothing new${edited}`, isUnchanged: true };
    }
    if (!raw.isOurs || raw.state?.partial) return { message: `not loaded yet${edited}` };
    if (proof === undefined) return { message: `its settings, columns or rows changed since the last load${edited}` };
    return { message: version ? `new data${edited}` : "the publisher gives no date, so it may have new data" };
  });
  const all = [...outcomes.values()];
  if (all.some(({ status }) => status !== "success")) return "failed";
  return all.length > 0 && all.every(({ qualifier }) => qualifier === "unchanged") ? "nothing new" : "new";
}

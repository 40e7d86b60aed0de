import manifest from "../../../package.json" with { type: "json" };
import { TsdbtError } from "../../errors/error.ts";
import type { CommandDefinition } from "../command.ts";

const POSTGIS_STATES = {
  enabled: "enabled",
  available: "installed; enabled when a project needs it and the role may",
  missing: "not installed on the server",
};

export const debug: CommandDefinition = {
  name: "debug",
  summary: "show the target in use, connect to it, and check that the role may build there",
  flags: [{ spec: "--connection" }],
  async run({ invocation, print }) {
    const { loadTarget } = await import("../../manifest/load-target.ts");
    const { openDatabase } = await import("../../database/open-database.ts");
    const { readServerFacts } = await import("../../database/server-facts.ts");
    const show = (label: string, value: string): void => print(`${label.padEnd(9)} ${value}`);

    show("tsdbt", `${manifest.version} on Node ${process.version}`);
    show("Project", invocation.projectDir);
    const target = loadTarget(invocation);
    show("Target", target.origin === "local" ? "none set" : `${target.name}, from ${target.origin}`);
    const database = openDatabase(target, invocation);
    show("Threads", String(database.maxConnections));
    const facts = await database
      .withConnection((connection) => readServerFacts(connection, target.schema))
      .finally(() => database.close());
    show("Postgres", `${facts.version}, ${facts.encrypted ? "over SSL" : "without SSL"}`);
    show("PostGIS", [facts.postgisVersion, POSTGIS_STATES[facts.postgis]].filter(Boolean).join(", "));
    show("Role", facts.role);
    show("Schema", `${target.schema}${facts.schemaExists ? "" : " (not created yet)"}`);
    if (!facts.mayBuild) {
      throw new TsdbtError("database", `Role ${facts.role} may not create relations in schema ${target.schema}.`, {
        hint: "Ask an administrator for a schema of the role's own, and name it in the target.",
      });
    }
    print("All checks passed.");
  },
};

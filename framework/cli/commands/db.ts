import { TsdbtError } from "../../errors/error.ts";
import type { CommandDefinition } from "../command.ts";

export const dbUrl: CommandDefinition = {
  name: "db url",
  summary: "start the local database and print its URL, for psql or QGIS",
  printsData: true,
  async run({ invocation, print }) {
    const { localDatabaseUrl } = await import("../../database/local/manage.ts");
    print(await localDatabaseUrl(invocation));
  },
};

export const dbStop: CommandDefinition = {
  name: "db stop",
  summary: "stop the local database's server; the next command starts it again",
  async run({ invocation, print }) {
    const { stopLocalDatabase } = await import("../../database/local/manage.ts");
    print((await stopLocalDatabase(invocation)) ? "Stopped the local database." : "The local database is not running.");
  },
};

export const dbReset: CommandDefinition<{ yes?: boolean }> = {
  name: "db reset",
  summary: "delete the local database, after asking",
  flags: [{ spec: "-y, --yes", description: "do not ask" }],
  async run({ invocation, options, host, print }) {
    const { deleteLocalDatabase, hasLocalDatabase } = await import("../../database/local/manage.ts");
    if (!hasLocalDatabase(invocation)) return print("There is no local database.");
    const { confirm } = await import("../confirm.ts");
    const loss = "This deletes the local database. Its raw history and snapshots cannot be loaded again.";
    if (!options.yes && !host.keyboard) throw new TsdbtError("usage", loss, { hint: "Pass --yes to go ahead." });
    if (!options.yes && !(await confirm(`${loss}\nDelete it?`, host))) return print("Nothing was deleted.");
    await deleteLocalDatabase(invocation);
    print("Deleted the local database. The next command that needs one creates it.");
  },
};

import type { CommandDefinition } from "../command.ts";

export const dbStop: CommandDefinition = {
  name: "db stop",
  summary: "stop the local database's server; the next command starts it again",
  async run({ invocation, print }) {
    const { stopLocalDatabase } = await import("../../database/local/local-database.ts");
    print((await stopLocalDatabase(invocation)) ? "Stopped the local database." : "The local database is not running.");
  },
};

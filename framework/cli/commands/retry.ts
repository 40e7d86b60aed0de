import type { CommandDefinition } from "../command.ts";
import { FULL_REFRESH } from "../flags.ts";

export const retry: CommandDefinition = {
  name: "retry",
  summary: "run again what the last run failed, skipped or withheld",
  flags: [FULL_REFRESH],
  async run({ invocation }) {
    await (await import("../../build/retry.ts")).retry(invocation);
  },
};

import type { CommandDefinition } from "../command.ts";

export const runOperation: CommandDefinition<{ readonly args?: string }> = {
  name: "run-operation",
  summary: "call a macro",
  arguments: { "<macro>": "its name, or package.name" },
  flags: [{ spec: "--args <yaml>", description: "its arguments, such as '{days: 7}'" }],
  async run({ invocation, options, args: [macroName = ""] }) {
    const operation = await import("../../build/compile/run-operation.ts");
    await operation.runOperation(invocation, macroName, options.args);
  },
};

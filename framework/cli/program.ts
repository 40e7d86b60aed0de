import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import type { Environment } from "../invocation.ts";
import type { CommandDefinition } from "./command.ts";
import * as commands from "./commands/index.ts";
import { EXIT } from "./exit-codes.ts";
import { COMMON_FLAGS, FLAG_SPELLINGS, type Flag } from "./flags.ts";
import type { Host } from "./host.ts";

export const COMMANDS: readonly CommandDefinition[] = Object.values<CommandDefinition>(commands).sort((a, b) =>
  a.name < b.name ? -1 : 1,
);

function addFlag(command: Command, flag: Flag, heading: string): void {
  const option = new Option(flag.spec, flag.description).hideHelp(flag.description === undefined).helpGroup(heading);
  if (flag.choices) option.choices(flag.choices);
  if (flag.parse) option.argParser(flag.parse);
  if (flag.default !== undefined) option.default(flag.default);
  command.addOption(option);
  if (flag.negatable) command.addOption(new Option(`--no-${option.name()}`).hideHelp());
}

/** Fills the flags that were not given from their variables. Commander's own way takes `DBT_DEFER=false` for true. */
function readVariables(command: Command, flags: readonly Flag[], env: Environment): void {
  for (const flag of flags) {
    const name = [flag.env?.replace("DBT_", "DBT_ENGINE_"), flag.env].find((each) => each && env[each]);
    if (name === undefined) continue;
    const text = env[name]?.trim() ?? "";
    const option = new Option(flag.spec);
    const key = option.attributeName();
    if (command.getOptionValueSource(key) === "cli") continue;
    const allowed = option.required ? flag.choices : "true t yes y on 1 false f no n off 0".split(" ");
    const value = allowed ? text.toLowerCase() : text;
    if (allowed?.includes(value) === false) {
      command.error(`error: ${name} is '${text}', and must be one of ${(flag.choices ?? [true, false]).join(", ")}`);
    }
    if (!option.required) command.setOptionValue(key, /^(t|y|on|1)/.test(value));
    else command.setOptionValue(key, option.variadic ? value.split(/\s+/) : value);
  }
}

/** Puts flags under their main spelling, and moves those before the command's name behind it. */
function normalize(argv: readonly string[], definitions: readonly CommandDefinition[]): string[] {
  const rest = argv.map((word) => word.replace(/^-[\w-]+(?==|$)/, (flag) => FLAG_SPELLINGS.get(flag) ?? flag));
  const valued = COMMON_FLAGS.filter(({ spec }) => spec.includes("<")).flatMap(({ spec }) => spec.split(/,? /));
  const names: string[] = [];
  const leading: string[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word.startsWith("-")) {
      leading.push(word, ...rest.splice(0, valued.includes(word) ? 1 : 0));
      continue;
    }
    names.push(word);
    if (!definitions.some(({ name }) => name.startsWith(`${names.join(" ")} `))) break;
  }
  // For `ls` alone, dbt's `--models` also leaves out all but models.
  const listsModels = /^(ls|list)$/.test(names.join(" ")) && argv.some((word) => /^(-m|--models?)(=|$)/.test(word));
  return [...names, ...leading, ...rest, ...(listsModels ? ["--resource-type", "model"] : [])];
}

/** Runs one command line and returns its exit code. */
export async function runCli(argv: readonly string[], host: Host, definitions = COMMANDS): Promise<number> {
  let exitCode: number = EXIT.success;
  const program = new Command("tsdbt")
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: (text) => host.stdout.write(text), writeErr: (text) => host.stderr.write(text) });
  const words = normalize(argv, definitions);

  for (const definition of definitions) {
    const [first = "", second] = definition.name.split(" ");
    const top = program.commands.find((each) => each.name() === first) ?? program.command(first);
    const command = second === undefined ? top : top.command(second);
    command.description(definition.summary).aliases(definition.aliases ?? []);
    if (command !== top) top.description(top.commands.map((each) => `${first} ${each.name()}`).join(", "));
    for (const [name, description] of Object.entries(definition.arguments ?? {})) command.argument(name, description);
    // Only the command that was named needs its flags.
    if (![first, ...top.aliases()].some((name) => words.includes(name))) continue;
    const flags = definition.flags ?? [];
    for (const flag of flags) addFlag(command, flag, "Options:");
    for (const flag of COMMON_FLAGS) addFlag(command, flag, "Options of every command:");
    command.action(async () => {
      readVariables(command, [...flags, ...COMMON_FLAGS], host.env);
      const { runCommand } = await import("./run-command.ts");
      exitCode = await runCommand(definition, command.opts(), command.args, host);
    });
  }

  try {
    await program.parseAsync(words.length > 0 ? words : ["--help"], { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.success : EXIT.usage;
  }
  return exitCode;
}

import { resolve } from "node:path";
import { ProjectErrors, TsdbtError } from "../errors/error.ts";
import { Secrets } from "../errors/secrets.ts";
import { createInvocation, type Flags } from "../invocation.ts";
import type { CommandDefinition } from "./command.ts";
import { EXIT } from "./exit-codes.ts";
import type { LogOptions } from "./flags.ts";
import type { Host } from "./host.ts";
import { findProjectDir } from "./project-dir.ts";
import { createReporter } from "./report/create-reporter.ts";
import { formatTable } from "./report/table.ts";
import { Tally } from "./report/tally.ts";

type CommonOptions = Flags & LogOptions & { readonly projectDir?: string; readonly warnErrorOptions?: string };

function exitCodeOf(error: unknown): number {
  const isMistake = error instanceof TsdbtError && ["usage", "project", "template"].includes(error.code);
  return isMistake || error instanceof ProjectErrors ? EXIT.usage : EXIT.failed;
}

/** Gives a command its invocation, reports what happens, and returns the exit code. */
export async function runCommand(
  definition: CommandDefinition,
  options: CommonOptions,
  args: readonly string[],
  host: Host,
): Promise<number> {
  const secrets = new Secrets();
  const id = crypto.randomUUID();
  const tally = new Tally();
  let projectDir = host.cwd;
  const reporter = await createReporter(host, options, definition.printsData === true, {
    invocationId: id,
    secrets,
    tally,
    projectDir: () => projectDir,
  });

  let exitCode: number;
  const thrown: unknown[] = [];
  try {
    if (!definition.needsNoProject) projectDir = findProjectDir(host.cwd, options.projectDir);
    if (options.warnErrorOptions !== undefined) {
      throw new TsdbtError("usage", "--warn-error-options (DBT_WARN_ERROR_OPTIONS) is not supported.", {
        hint: "Use --warn-error to treat every warning as an error.",
      });
    }
    const invocation = createInvocation({
      id,
      command: definition.name,
      projectDir,
      flags: { ...options, profilesDir: options.profilesDir && resolve(host.cwd, options.profilesDir) },
      env: host.env,
      signal: host.signal,
      secrets,
      emit(event) {
        // As in dbt, whatever met the warning fails.
        if (event.kind === "warning" && options.warnError) throw event.problem;
        if (event.kind === "print" && options.print === false) return;
        tally.count(event);
        reporter.report(event);
      },
    });
    const running = definition.run({
      invocation,
      options,
      args,
      host,
      print: (text, event) => reporter.print(text, event),
      printTable: (table) => reporter.print(formatTable(table, secrets).join("\n")),
    });
    const returned = await Promise.race([running, host.crash ?? running]);
    exitCode = returned ?? (tally.failures.length > 0 ? EXIT.failed : EXIT.success);
  } catch (error) {
    exitCode = exitCodeOf(error);
    thrown.push(...(error instanceof ProjectErrors ? error.errors : [error]));
  }
  const interrupted = host.signal.aborted;
  // What is thrown after Ctrl-C only echoes it.
  reporter.close({ errors: interrupted ? [] : thrown, interrupted, succeeded: !interrupted && exitCode === 0 });
  return interrupted ? EXIT.interrupted : exitCode;
}

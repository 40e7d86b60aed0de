import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ProjectErrors, TsdbtError } from "../errors/error.ts";
import { Secrets } from "../errors/secrets.ts";
import { treatmentOf } from "../errors/warnings.ts";
import { createInvocation, type Flags } from "../invocation.ts";
import type { CommandDefinition } from "./command.ts";
import { EXIT } from "./exit-codes.ts";
import type { LogOptions } from "./flags.ts";
import type { Host } from "./host.ts";
import { findProjectDir, projectFileIn } from "./project-dir.ts";
import { createReporter } from "./report/create-reporter.ts";
import { formatTable } from "./report/table.ts";
import { Tally } from "./report/tally.ts";

type CommonOptions = Omit<Flags, "warnErrorOptions"> &
  LogOptions & { readonly projectDir?: string; readonly warnErrorOptions?: string };

function exitCodeOf(error: unknown): number {
  const isMistake = error instanceof TsdbtError && ["usage", "project", "template"].includes(error.code);
  return isMistake || error instanceof ProjectErrors ? EXIT.usage : EXIT.failed;
}

async function flagsOf(options: CommonOptions, cwd: string, projectDir: string | undefined): Promise<Flags> {
  const flags = {
    ...options,
    profilesDir: options.profilesDir && resolve(cwd, options.profilesDir),
    warnErrorOptions: undefined,
  };
  const file = projectDir && projectFileIn(projectDir);
  // Few projects set these, and the rest should not pay for reading their file twice.
  const setsFlags = file && /warn_error|fail_fast/.test(readFileSync(join(projectDir, file), "latin1"));
  if (!setsFlags && options.warnErrorOptions === undefined) return flags;
  const { settleFlags } = await import("./project-flags.ts");
  return { ...flags, ...settleFlags(projectDir ?? cwd, file, options) };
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
    const flags = await flagsOf(options, host.cwd, definition.needsNoProject ? undefined : projectDir);
    const invocation = createInvocation({
      id,
      command: definition.name,
      projectDir,
      flags,
      env: host.env,
      signal: host.signal,
      secrets,
      emit(event) {
        if (event.kind === "warning") {
          const treatment = treatmentOf(flags, event.name);
          // As in dbt, whatever met the warning fails.
          if (treatment === "error") throw event.problem;
          if (treatment === "silence") return;
        }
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

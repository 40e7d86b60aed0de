import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { Option } from "commander";
import type { Invocation } from "../invocation.ts";
import type { PipelineSelection } from "../pipeline/choose-work.ts";
import { EXIT } from "./exit-codes.ts";
import { COMMON_FLAGS } from "./flags.ts";
import type { Host } from "./host.ts";

/** The common flags that this command was given, spelt out again. */
function commonWords({ flags, projectDir }: Invocation): string[] {
  const values: Record<string, string | number | boolean | undefined> = { ...(flags as object), projectDir };
  return COMMON_FLAGS.flatMap(({ spec }) => {
    const option = new Option(spec);
    const value = values[option.attributeName()];
    if (value === undefined) return [];
    return typeof value === "boolean" ? `--${value ? "" : "no-"}${option.name()}` : `--${option.name()}=${value}`;
  });
}

/** Runs `tsdbt pipeline` in a process of its own, which reads the project afresh and may crash alone. */
export function launchPipeline(
  invocation: Invocation,
  host: Host,
  { select = [], refresh = [], skipExtract = [] }: PipelineSelection,
  deploy: boolean,
): Promise<number> {
  const lists = Object.entries({ "--select": select, "--refresh": refresh, "--skip-extract": skipExtract });
  const words = [
    ...commonWords(invocation),
    ...(deploy ? ["--deploy"] : []),
    ...lists.flatMap(([flag, selectors]) => (selectors.length > 0 ? [flag, ...selectors] : [])),
  ];
  const child = spawn(process.execPath, [createRequire(import.meta.url).resolve("#cli"), "pipeline", ...words], {
    cwd: host.cwd,
    env: host.env,
    stdio: ["ignore", "inherit", "inherit"],
    signal: host.signal,
  });
  let failure = "";
  child.on("error", ({ message }) => (failure = message));
  return new Promise((resolve) => {
    child.on("close", (code, signal) => {
      const message = signal ? `The run was ended by ${signal}.` : failure;
      if (message && !host.signal.aborted) invocation.emit({ kind: "log", level: "info", message });
      resolve(code ?? EXIT.failed);
    });
  });
}

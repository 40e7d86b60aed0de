import type { LogOptions } from "../flags.ts";
import type { Host } from "../host.ts";
import { createJsonReporter } from "./json-reporter.ts";
import { noPaint, paint } from "./plain-text.ts";
import { LEVELS, type Level, type Reporter, type Run } from "./reporter.ts";
import { createPlainScreen } from "./screen.ts";
import { createTextReporter } from "./text-reporter.ts";

/** JSON lines if asked for, live progress on a terminal, and otherwise plain lines. */
export async function createReporter(
  host: Host,
  options: LogOptions,
  printsData: boolean,
  run: Run,
): Promise<Reporter> {
  const least = options.quiet ? "error" : options.debug ? "debug" : (options.logLevel ?? "info");
  const shows = (level: Level): boolean => LEVELS[level] >= LEVELS[least];
  if (options.logFormat === "json") return createJsonReporter(createPlainScreen(host.stdout), run, shows);

  const output = printsData ? host.stderr : host.stdout;
  const isTerminal = output.isTTY === true && host.env.TERM !== "dumb";
  const painter = (options.useColors ?? (isTerminal && !host.env.NO_COLOR)) ? paint : noPaint;
  const screen =
    isTerminal && !host.env.CI && shows("info")
      ? (await import("./live-screen.ts")).createLiveScreen(output, run, painter)
      : createPlainScreen(output);
  return createTextReporter(host, screen, run, shows, painter);
}

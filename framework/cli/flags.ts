import { InvalidArgumentError } from "commander";
import type { SelectOptions } from "../graph/select.ts";

export interface Flag {
  /** In commander's notation: `-t, --target <name>`. */
  readonly spec: string;
  /** Without one, the flag is accepted but not listed. */
  readonly description?: string;
  /** The variable that is read when the flag is not given. */
  readonly env?: string;
  /** `--no-<name>` is accepted too. */
  readonly negatable?: boolean;
  readonly choices?: readonly string[];
  readonly default?: unknown;
  readonly parse?: (text: string) => unknown;
}

export function parseInteger(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export function parseCount(text: string): number {
  const count = parseInteger(text);
  if (count < 1) throw new InvalidArgumentError("Give a number of 1 or more.");
  return count;
}

/** A flag with the variable that dbt reads for it: `--fail-fast` has `DBT_FAIL_FAST`. */
export function dbtFlag(spec: string, description?: string, more: Partial<Flag> = {}): Flag {
  const env = `DBT_${/--([\w-]+)/.exec(spec)?.[1]?.replaceAll("-", "_").toUpperCase()}`;
  return { spec, description, env, negatable: !spec.includes("<"), ...more };
}

export interface LogOptions {
  readonly quiet?: boolean;
  readonly debug?: boolean;
  readonly logFormat?: "text" | "debug" | "json" | "default";
  readonly logLevel?: "debug" | "info" | "warn" | "error" | "none";
  readonly useColors?: boolean;
  readonly print?: boolean;
}

/** dbt's settings for machinery that tsdbt does not have. Scripts pass them, and they change no result. */
const IDLE_FLAGS = [
  "--cache-selected-only",
  "--log-cache-events",
  "--log-file-max-bytes <n>",
  "--log-format-file <format>",
  "--log-level-file <level>",
  "--log-path <dir>",
  "--macro-debugging",
  "--partial-parse",
  "--partial-parse-file-diff",
  "--partial-parse-file-path <file>",
  "--populate-cache",
  "--printer-width <n>",
  "--send-anonymous-usage-stats",
  "--show-all-deprecations",
  "--show-resource-report",
  "--single-threaded",
  "--static-parser",
  "--use-colors-file",
  "--use-experimental-parser",
  "--use-fast-test-edges",
  "--version-check",
].map((spec) => dbtFlag(spec, undefined, { env: undefined }));

/** Every command takes these, before or after its name. */
export const COMMON_FLAGS: readonly Flag[] = [
  dbtFlag("--project-dir <dir>", "the project's folder (default: the nearest one at or above this folder)"),
  dbtFlag("--profiles-dir <dir>", "the folder of profiles.yml"),
  dbtFlag("--profile <name>", "the profile to use instead of the project's"),
  dbtFlag("-t, --target <name>", "the target to use instead of the default"),
  dbtFlag("--target-path <dir>", "where artifacts are written"),
  { spec: "--vars <yaml>", description: "variables for var(), such as '{year: 2024}'" },
  { spec: "--threads <n>", description: "how many nodes run at once", parse: parseCount },
  dbtFlag("-x, --fail-fast", "stop at the first failure"),
  dbtFlag("--warn-error", "treat warnings as errors"),
  dbtFlag("--state <dir>", "the artifacts of an earlier run, for state: and result: selectors and --defer"),
  dbtFlag("--defer", "read unselected, unbuilt parents from where the --state run built them"),
  dbtFlag("--defer-state <dir>", "artifacts for --defer alone"),
  dbtFlag("--favor-state", "with --defer, prefer the earlier run's relation even if this target has one"),
  dbtFlag("--indirect-selection <mode>", "which tests come with a selected node", {
    choices: ["eager", "cautious", "buildable", "empty"],
  }),
  dbtFlag("-q, --quiet", "show only errors and results"),
  dbtFlag("-d, --debug", "show debug messages"),
  dbtFlag("--log-format <format>", "json gives one object a line", { choices: ["text", "json", "debug", "default"] }),
  dbtFlag("--log-level <level>", "the least level shown", { choices: ["debug", "info", "warn", "error", "none"] }),
  dbtFlag("--use-colors", "colour the output (default: on a terminal)"),
  dbtFlag("--print", "show what templates print() (default: on)"),
  dbtFlag("--write-json", "write the JSON artifacts (default: on)"),
  dbtFlag(
    "--warn-error-options <yaml>",
    "which warnings fail or are hidden, such as '{error: all, warn: [NothingToDo]}'",
  ),
  ...IDLE_FLAGS,
];

/** The values of `SELECTION_FLAGS` and `RESOURCE_TYPE_FLAGS`. Lists hold one entry for each word. */
export interface SelectionOptions {
  readonly select?: readonly string[];
  readonly exclude?: readonly string[];
  readonly selector?: string;
  readonly indirectSelection?: "eager" | "cautious" | "buildable" | "empty";
  readonly resourceType?: readonly string[];
  readonly excludeResourceType?: readonly string[];
}

/** Those values under the library's names. */
export function selectionOf(options: SelectionOptions): SelectOptions {
  return { ...options, resourceTypes: options.resourceType, excludeResourceTypes: options.excludeResourceType };
}

export const SELECTION_FLAGS: readonly Flag[] = [
  { spec: "-s, --select <selectors...>", description: "the nodes to include" },
  { spec: "--exclude <selectors...>", description: "the nodes to leave out" },
  { spec: "--selector <name>", description: "a selector from selectors.yml" },
];

export interface PreviewOptions extends SelectionOptions {
  readonly inline?: string;
  readonly output: "text" | "json";
}

export const OUTPUT: Flag = {
  spec: "--output <format>",
  description: "how to print the result",
  choices: ["text", "json"],
  default: "text",
};

/** What `compile` and `show` share. */
export const PREVIEW_FLAGS: readonly Flag[] = [
  ...SELECTION_FLAGS,
  { spec: "--inline <sql>", description: "a template to use instead of a node" },
  OUTPUT,
];

export const RESOURCE_TYPE_FLAGS: readonly Flag[] = [
  { spec: "--resource-type <types...>", description: "only these kinds of node", env: "DBT_RESOURCE_TYPES" },
  { spec: "--exclude-resource-type <types...>", description: "not these kinds", env: "DBT_EXCLUDE_RESOURCE_TYPES" },
];

/** dbt's other spellings of a flag. */
export const FLAG_SPELLINGS: ReadonlyMap<string, string> = new Map([
  ["-m", "--select"],
  ["--model", "--select"],
  ["--models", "--select"],
  ["--resource-types", "--resource-type"],
  ["--exclude-resource-types", "--exclude-resource-type"],
  ["-v", "--version"],
]);

export const FULL_REFRESH = dbtFlag("-f, --full-refresh", "rebuild incrementals and seeds from nothing");
export const EMPTY = dbtFlag("--empty", "read no rows from refs and sources");
export const STORE_FAILURES = dbtFlag("--store-failures", "keep each test's failing rows in a table");
export const FORCE: Flag = {
  spec: "--force",
  description: "run what is proven unchanged, and replace relations that another project or target built",
};
export const EVENT_TIME_FLAGS: readonly Flag[] = [
  dbtFlag("--event-time-start <time>", "the start of the microbatch window"),
  dbtFlag("--event-time-end <time>", "the end of the microbatch window"),
];

export function portFlag(usual: number): Flag {
  function parse(text: string): number {
    const port = parseInteger(text);
    if (port < 0 || port > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
    return port;
  }
  return { spec: "--port <n>", description: "the loopback port; 0 takes any free one", default: usual, parse };
}

/** dbt's names for the warnings that tsdbt also gives. */
export type WarningName =
  | "DeprecatedModel"
  | "JinjaLogWarning"
  | "LogFreshnessResult"
  | "LogTestResult"
  | "NodeNotFoundOrDisabled"
  | "NoNodeForYamlKey"
  | "NoNodesForSelectionCriteria"
  | "NothingToDo"
  | "UnusedResourceConfigPath";

export interface WarningFlags {
  readonly warnError?: boolean;
  /** Names of warnings by how they are treated. `error` may also hold `all` or `*`. */
  readonly warnErrorOptions?: Readonly<Record<Treatment, readonly string[]>>;
}

type Treatment = "error" | "warn" | "silence";

/** What becomes of a warning. Only "all" reaches one that has no name. */
export function treatmentOf({ warnError, warnErrorOptions: options }: WarningFlags, name?: WarningName): Treatment {
  const lists = (treatment: Treatment, ...names: (string | undefined)[]): boolean =>
    options?.[treatment].some((listed) => names.includes(listed)) === true;
  if (lists("silence", name)) return "silence";
  return warnError || (lists("error", name, "all", "*") && !lists("warn", name)) ? "error" : "warn";
}

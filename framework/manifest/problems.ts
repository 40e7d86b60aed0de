import { ProjectErrors, TsdbtError, type SourceLocation } from "../errors/error.ts";
import { treatmentOf, type WarningName } from "../errors/warnings.ts";
import type { Invocation } from "../invocation.ts";

export type Severity = "error" | "warning" | "ignore";

export function projectError(message: string, location?: SourceLocation, hint?: string): TsdbtError {
  return new TsdbtError("project", message, { location, hint });
}

/** Gathers a project's mistakes, so that one pass reports them all. */
export class Problems {
  readonly #invocation: Invocation;
  readonly #errors: TsdbtError[] = [];
  readonly #mentions: TsdbtError[] = [];
  readonly #seen = new Set<string>();

  constructor(invocation: Invocation) {
    this.#invocation = invocation;
  }

  report(severity: Severity, problem: TsdbtError, name?: WarningName): void {
    if (severity === "ignore") return;
    // One slip in a macro or a folder's config is met by every node that uses it.
    const key = JSON.stringify([problem.message, problem.location]);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    if (severity === "error" || treatmentOf(this.#invocation.flags, name) === "error") this.#errors.push(problem);
    else this.#invocation.emit({ kind: "warning", problem, name });
  }

  error(message: string, location?: SourceLocation, hint?: string): void {
    this.report("error", projectError(message, location, hint));
  }

  warn(message: string, location?: SourceLocation, hint?: string): void {
    this.report("warning", projectError(message, location, hint));
  }

  /** A likely mistake, which fails nothing yet but is listed with the errors if there are any. */
  mention(problem: TsdbtError): void {
    this.#mentions.push(problem);
  }

  /** A warning that dbt gives too, under this name. */
  warnAs(name: WarningName, message: string, location?: SourceLocation, hint?: string): void {
    this.report("warning", projectError(message, location, hint), name);
  }

  /** The result of `work`, or `undefined` once the user's mistake that stopped it is noted. */
  attempt<T>(work: () => T, severity: Severity = "error"): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof ProjectErrors) for (const each of error.errors) this.report(severity, each);
      else if (error instanceof TsdbtError) this.report(severity, error);
      else throw error;
      return undefined;
    }
  }

  /** The errors so far, in the order of their files and lines. */
  toError(): ProjectErrors {
    for (const problem of this.#mentions) this.report("error", problem);
    return new ProjectErrors(
      this.#errors.toSorted(
        ({ location: a }, { location: b }) =>
          (a?.file ?? "").localeCompare(b?.file ?? "") || (a?.line ?? 0) - (b?.line ?? 0),
      ),
    );
  }

  throwIfAny(): void {
    if (this.#errors.length > 0) throw this.toError();
  }
}

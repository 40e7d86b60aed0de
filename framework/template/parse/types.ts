import type { SourceLocation, TsdbtError } from "../../errors/error.ts";
import type { GenericTest, NodeRelation, RefCall, SourceCall } from "../../manifest/nodes.ts";
import type { PlainData } from "../context/context.ts";
import type { MacroRegistry } from "../macros/registry.ts";

/** What is known of a node before its template has run. */
export interface ParseSubject {
  readonly uniqueId: string;
  readonly name: string;
  readonly resourceType: string;
  readonly packageName: string;
  readonly fqn: readonly string[];
  readonly path: string;
  readonly originalFilePath: string;
  readonly location: SourceLocation;
  /** For `this`. Provisional until the node's config is known. */
  readonly relation: NodeRelation;
  readonly config?: PlainData;
  readonly tags?: readonly string[];
  readonly version?: string | number;
  readonly item?: string;
}

export interface ConfigCall {
  /** Plain data, with `pre_hook` and `post_hook` spelled `pre-hook` and `post-hook`. */
  readonly values: PlainData;
  readonly location: SourceLocation;
}

/** What a template did while it rendered with `execute` false. */
export interface TemplateCalls {
  readonly refs: readonly RefCall[];
  readonly sources: readonly SourceCall[];
  readonly configs: readonly ConfigCall[];
  /** Unique ids of the project's and packages' macros that it reached. */
  readonly macros: readonly string[];
  /** An error for each var that it read and that is not set. */
  readonly missingVars?: readonly TsdbtError[];
}

/** Runs templates while a project loads. Every method throws a located `TsdbtError` for a user's mistake. */
export interface TemplateParser {
  readonly macros: MacroRegistry;
  /** A model, snapshot, analysis, singular test or hook, whose first character is at `location`. */
  parse(subject: ParseSubject, code: string, location?: SourceLocation): TemplateCalls;
  /** The arguments' calls, then the subject's `ref` or `source`, and any `config()` in the test's macro. */
  parseGenericTest(subject: ParseSubject, test: GenericTest): TemplateCalls;
  /** Calls the project's own `generate_<part>_name`, or gives `undefined` if it has none. `subject.config` should be final. */
  generateName(part: "database" | "schema" | "alias", custom: string | null, subject: ParseSubject): string | undefined;
}

import type { Target } from "../database/target.ts";
import type { NodeRelation } from "../manifest/nodes.ts";
import type { MacroRegistry } from "./macros/registry.ts";

export type PlainData = Readonly<Record<string, unknown>>;

/** What every template of one project shares, at parse time and after. */
export interface TemplateSettings {
  readonly projectName: string;
  readonly target: Target;
  /** dbt joins a custom schema to the target's; a `manifest.yml` project uses it as written, after `schema_prefix`. */
  readonly schemaRule: "prefixed" | "as written";
  readonly quoting: NodeRelation["quoting"];
  readonly macros: MacroRegistry;
  /** The `dispatch` config: each namespace's search order. */
  readonly dispatch: ReadonlyMap<string, readonly string[]>;
  /** The vars that a package's nodes see, after dbt's precedence and with `--vars`. Strings are still templates. */
  varsFor(packageName: string): PlainData;
}

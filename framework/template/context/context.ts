import type { TsdbtError } from "../../errors/error.ts";
import type { Connection } from "../../database/connection.ts";
import type { SourceLocation } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { RefCall, SourceCall } from "../../manifest/nodes.ts";
import type { Dict as PlainData, ProjectSettings } from "../../manifest/project.ts";
import type { CompiledSql, RenderScope } from "../renderer.ts";
import type { Call, Globals, HostObject, Keywords, Steps, Value } from "../values/value.ts";

export type { PlainData };

/** What `var` and `env_var` read. */
export interface Variables {
  readonly invocation: Invocation;
  readonly vars: PlainData;
  /** While a project loads, a var that is not set is None, as in dbt, and is noted here. */
  readonly missingVars: TsdbtError[] | undefined;
  /** Whether `DBT_ENV_SECRET_*` may be read. Only connection settings may, as SQL ends up in artifacts. */
  readonly allowsSecrets?: boolean;
  readonly envOverrides?: PlainData | undefined;
}

/** How a template reaches the database. */
export interface Session {
  connect(): Promise<Connection>;
  /**
   * Whether the template decides when to begin and commit, as an operation or a materialization does.
   * Anywhere else a commit would publish work that its tests have not yet seen.
   */
  readonly ownsTransactions: boolean;
  /** The drafts that the template has been handed, by their final `schema.identifier`. */
  readonly drafts: ReadonlyMap<string, string>;
  /** The node's own SQL, so that an error in a statement around it points into the model. */
  readonly compiled?: CompiledSql | undefined;
  readonly materializeAs?: RenderScope["materializeAs"];
}

/** One rendering of one node or macro, as native functions see it. It is also the template's `context`. */
export interface Context extends Globals, Variables {
  readonly settings: ProjectSettings;
  readonly packageName: string;
  /** Absent while the project loads, when `execute` is false. */
  readonly session: Session | undefined;
  /** Absent where `config.get` cannot know yet. */
  readonly config: PlainData | undefined;
  /** What `statement` and `store_result` have kept. */
  readonly results: Map<string, Value>;
  ref(call: RefCall): Value;
  source(call: SourceCall): Value;
  configure(values: PlainData, location: SourceLocation): void;
  isIncremental(): boolean | Promise<boolean>;
  /** `dbt.<name>`. */
  builtIn(name: string): Value | undefined;
  /** The implementation that `adapter.dispatch` picks. */
  dispatch(name: string, namespace: string | null): Value;
}

export function contextOf(call: Call): Context {
  return call.globals.lookup("context") as HostObject & Context;
}

/** Calls a macro by its bare name, so that a project's own version is the one that runs. */
export function callByName(call: Call, name: string, args: readonly Value[] = [], kwargs?: Keywords): Steps<Value> {
  return call.invoke(call.globals.lookup(name) ?? null, args, kwargs);
}

import type { SourceLocation, TsdbtError } from "../../errors/error.ts";
import type { RefCall, SourceCall } from "../../manifest/nodes.ts";
import { BaseContext, type Workspace } from "../context/base-context.ts";
import type { PlainData } from "../context/context.ts";
import { BUILT_IN_PREFIX, type MacroDefinition } from "../macros/registry.ts";
import type { Members } from "../objects/members.ts";
import { Relation } from "../objects/relation.ts";
import { Dict } from "../values/collections.ts";
import { fromPlain } from "../values/plain.ts";
import type { Value } from "../values/value.ts";
import type { ConfigCall, ParseSubject } from "./types.ts";

/** `model`, with as much as is known of it. */
function describe(subject: ParseSubject): Value {
  const { relation, config = {} } = subject;
  return fromPlain({
    unique_id: subject.uniqueId,
    name: subject.name,
    resource_type: subject.resourceType,
    package_name: subject.packageName,
    fqn: subject.fqn,
    path: subject.path,
    original_file_path: subject.originalFilePath,
    database: relation.database,
    schema: relation.schema,
    alias: relation.identifier,
    identifier: relation.identifier,
    version: subject.version ?? null,
    tags: subject.tags ?? config.tags ?? [],
    meta: config.meta ?? {},
    config: { tags: [], meta: {}, ...config },
    unrendered_config: config,
    description: "",
    columns: {},
    refs: [],
    sources: [],
    depends_on: { macros: [], nodes: [] },
  });
}

const PARSE_NAMES: Members<ParseContext> = {
  this: ({ subject }) => (subject.resourceType === "operation" ? null : new Relation(subject.relation)),
  model: ({ subject }) => describe(subject),
  database: ({ subject }) => subject.relation.database,
  schema: ({ subject }) => subject.relation.schema,
  graph: () => new Dict(),
  selected_resources: () => [],
  sql: () => null,
  compiled_code: () => null,
  defer_relation: () => null,
};

/** A rendering with `execute` false, which records what the template asks for. */
export class ParseContext extends BaseContext {
  readonly subject: ParseSubject;
  readonly session = undefined;
  readonly config: PlainData | undefined;
  readonly missingVars: TsdbtError[] | undefined;
  protected readonly ownNames = PARSE_NAMES;
  readonly calls = {
    refs: [] as RefCall[],
    sources: [] as SourceCall[],
    configs: [] as ConfigCall[],
    macros: [] as string[],
    missingVars: [] as TsdbtError[],
  };

  /** A naming macro runs once, so it cannot put off reading config or vars. */
  constructor(workspace: Workspace, subject: ParseSubject, isNaming = false) {
    super(workspace, subject.packageName);
    this.subject = subject;
    this.config = isNaming ? (subject.config ?? {}) : undefined;
    this.missingVars = isNaming ? undefined : this.calls.missingVars;
    if (subject.item !== undefined) this.define("item", subject.item);
  }

  // Other nodes have no names yet, so as in dbt `ref` and `source` give the node's own.
  ref(call: RefCall): Value {
    this.calls.refs.push(call);
    return new Relation(this.subject.relation);
  }

  source(call: SourceCall): Value {
    this.calls.sources.push(call);
    return new Relation(this.subject.relation);
  }

  configure(values: PlainData, location: SourceLocation): void {
    this.calls.configs.push({ values, location });
  }

  isIncremental(): boolean {
    return false;
  }

  protected override use(definition: MacroDefinition): Value {
    this.noteMacro(definition.uniqueId);
    return definition.macro;
  }

  /** While dbt loads a test, the macros of its package can call each other by their bare names. */
  protected override lastResort(name: string): Value | undefined {
    if (this.subject.resourceType !== "test") return undefined;
    const packages = this.calls.macros.map((uniqueId) => uniqueId.split(".")[1] ?? "");
    return packages.map((packageName) => this.macros.inPackage(packageName, name)?.macro).find(Boolean);
  }

  protected override useBuiltIn(name: string): Value | undefined {
    const macro = this.builtIn(name);
    if (macro !== undefined) this.noteMacro(BUILT_IN_PREFIX + name);
    return macro;
  }

  private noteMacro(uniqueId: string): void {
    if (!this.calls.macros.includes(uniqueId)) this.calls.macros.push(uniqueId);
  }
}

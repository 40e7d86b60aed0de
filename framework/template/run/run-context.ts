import { loadDeferredRelations } from "../../graph/state.ts";
import { graphDict, nodeToDict } from "../../manifest/artifact/node-dict.ts";
import type { RefCall, RelationNode, SourceCall, SourceNode, SqlNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import { resolveRef, resolveSource } from "../../manifest/resolve.ts";
import { draftKey, findRelation } from "../adapter/catalog.ts";
import { BaseContext, type Workspace } from "../context/base-context.ts";
import type { PlainData, Session } from "../context/context.ts";
import type { Members } from "../objects/members.ts";
import { EVERY_PART, Relation } from "../objects/relation.ts";
import type { CompiledSql, RenderScope } from "../renderer.ts";
import { fault } from "../values/fault.ts";
import { NativeFunction } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import type { Value } from "../values/value.ts";
import { importData } from "./import-data.ts";
import { batchFilter, cteNameOf, isEphemeral } from "./parents.ts";

export interface RunWorkspace extends Workspace<Project> {
  /** The unique ids that the command selected. */
  readonly selected: Iterable<string>;
  /** `graph`, built by the first template that reads it. */
  graph?: Value;
  /** Each node's latest SQL, which its hooks see as `compiled_code`. */
  readonly compiledSql: Map<string, string>;
}

export interface RunOptions {
  /** Absent for a macro that runs by itself. */
  readonly node?: SqlNode | undefined;
  readonly packageName?: string | undefined;
  /** Given when the node's own materialization runs. */
  readonly compiled?: CompiledSql;
}

/** As dbt does, `model` leaves out what is not set. */
function withoutNulls(data: PlainData): PlainData {
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null));
}

function describe({ node, settings, scope: { batch }, compiledSql }: RunContext): Value {
  if (node === undefined) return fromPlain({ resource_type: "macro" });
  const entry = nodeToDict(node, settings);
  return importData({
    ...withoutNulls(entry),
    config: withoutNulls(entry.config as PlainData),
    batch: batch && { id: batch.id, event_time_start: batch.start, event_time_end: batch.end },
    compiled_code: compiledSql,
    compiled_sql: compiledSql,
  });
}

const RUN_NAMES: Members<RunContext> = {
  this: (context) => context.ownRelation(),
  model: describe,
  database: ({ node, settings }) => (node?.relation ?? settings.target).database,
  schema: ({ node, settings }) => (node?.relation ?? settings.target).schema,
  graph: ({ workspace }) => (workspace.graph ??= fromPlain(graphDict(workspace.settings))),
  selected_resources: ({ workspace }) => [...workspace.selected],
  sql: ({ compiledSql }) => compiledSql ?? null,
  compiled_code: ({ compiledSql }) => compiledSql ?? null,
  defer_relation({ node, settings, invocation }) {
    const relation = node && loadDeferredRelations(settings, invocation).get(node.uniqueId);
    return relation ? new Relation(relation) : null;
  },
};

/** A rendering with `execute` true. */
export class RunContext extends BaseContext {
  declare readonly settings: Project;
  readonly workspace: RunWorkspace;
  readonly node: SqlNode | undefined;
  readonly scope: RenderScope;
  readonly session: Session;
  readonly config: PlainData;
  readonly envOverrides: PlainData | undefined;
  readonly missingVars = undefined;
  protected readonly ownNames = RUN_NAMES;
  /** The parents that it printed as CTEs: ephemeral models, and a unit test's inputs. */
  readonly inlined = new Set<RelationNode | SourceNode>();
  private readonly drafts = new Map<string, string>();

  constructor(workspace: RunWorkspace, scope: RenderScope, { node, packageName, compiled }: RunOptions) {
    super(workspace, node?.packageName ?? packageName ?? workspace.settings.name);
    this.workspace = workspace;
    this.node = node;
    this.scope = scope;
    this.config = node?.config ?? {};
    this.envOverrides = scope.unitTest?.env_vars;
    const ownsTransactions = node === undefined || (compiled !== undefined && node.resourceType !== "test");
    const { connect, materializeAs } = scope;
    this.session = { connect, materializeAs, ownsTransactions, drafts: this.drafts, compiled };
    if (node?.item !== undefined) this.define("item", node.item);
    for (const name in scope.extra) this.define(name, importData(scope.extra[name]));
    for (const name in scope.unitTest?.macros) {
      if (!name.includes(".")) this.define(name, this.standIn(name) ?? null);
      if (name.startsWith("dbt.")) this.define(name.slice("dbt.".length), this.standIn(name) ?? null);
    }
  }

  get compiledSql(): string | undefined {
    return this.session.compiled?.sql ?? (this.node && this.workspace.compiledSql.get(this.node.uniqueId));
  }

  override get vars(): PlainData {
    const { unitTest } = this.scope;
    return unitTest ? { ...super.vars, ...unitTest.vars } : super.vars;
  }

  override inPackage(packageName: string, name: string): Value | undefined {
    if (this.scope.unitTest === undefined) return super.inPackage(packageName, name);
    const bare = packageName === "dbt" ? this.standIn(name) : undefined;
    return this.standIn(`${packageName}.${name}`) ?? bare ?? super.inPackage(packageName, name);
  }

  ref(call: RefCall): Value {
    const { node, settings } = this;
    const parent = resolveRef(settings, this, call);
    if (node && node.resourceType !== "operation" && !node.dependsOn.includes(parent.uniqueId)) {
      throw fault(
        `ref('${call.name}') was not reached while the project loaded, so '${call.name}' may not be built yet`,
        `Add this line at the top of ${node.location.file}: -- depends_on: {{ ref('${call.name}') }}`,
      );
    }
    if (isEphemeral(parent) && (node === undefined || node.resourceType === "operation")) {
      throw fault(`An operation cannot read the ephemeral model '${call.name}'`, "Make it a view or a table.");
    }
    return this.parentRelation(parent);
  }

  source(call: SourceCall): Value {
    return this.parentRelation(resolveSource(this.settings, this, call));
  }

  configure(): void {}

  isIncremental(): boolean | Promise<boolean> {
    const { node, scope, invocation } = this;
    if (node?.config.materialized !== "incremental" || scope.unitTest) return false;
    if (scope.isIncremental !== undefined) return scope.isIncremental;
    if (node.config.full_refresh ?? invocation.flags.fullRefresh) return false;
    return findRelation(this.session, new Relation(node.relation)).then((found) => found?.fields.type === "table");
  }

  ownRelation(): Value | undefined {
    const { node } = this;
    if (node === undefined) return undefined;
    if (node.resourceType === "operation") return null;
    const isInput = node.resourceType === "model" && this.scope.unitTest?.inputs.has(node.uniqueId);
    return isInput ? this.inline(node) : this.relationOf(node);
  }

  private standIn(name: string): Value | undefined {
    const overrides = this.scope.unitTest?.macros ?? {};
    if (!Object.hasOwn(overrides, name)) return undefined;
    const value = importData(overrides[name]);
    // A name that is not a macro, such as `invocation_id`, is replaced by the value itself.
    const isMacro = name.includes(".") || this.macros.visibleFrom(this.packageName, name) || this.builtIn(name);
    return isMacro ? new NativeFunction(name, () => value) : value;
  }

  private inline(parent: RelationNode | SourceNode): Relation {
    this.inlined.add(parent);
    const quoting = { ...EVERY_PART, identifier: false };
    return new Relation({ database: null, schema: null, identifier: cteNameOf(parent), type: "cte", quoting });
  }

  private relationOf({ uniqueId, relation }: SqlNode | SourceNode): Relation {
    const redirect = this.scope.redirect?.(uniqueId);
    if (!redirect?.isDraft) return new Relation(redirect?.relation ?? relation);
    const draft = redirect.relation.identifier;
    this.drafts.set(draftKey(relation.schema, relation.identifier), draft);
    return new Relation({ ...relation, draft });
  }

  private parentRelation(parent: RelationNode | SourceNode): Relation {
    const { unitTest, batch } = this.scope;
    if (unitTest && !unitTest.inputs.has(parent.uniqueId)) {
      throw fault(
        `The unit test has no rows for '${parent.name}'`,
        "Add it under `given:`, with `rows: []` if none matter.",
      );
    }
    if (unitTest) return this.inline(parent);
    const relation = isEphemeral(parent) ? this.inline(parent) : this.relationOf(parent);
    const isEmptied = this.invocation.flags.empty ?? false;
    return isEmptied || batch ? relation.with({ isEmptied, filter: batch && batchFilter(parent, batch) }) : relation;
  }
}

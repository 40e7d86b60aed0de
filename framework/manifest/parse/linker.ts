import type { SourceLocation } from "../../errors/error.ts";
import type { ModelNode, NodeBase, ProjectNode, RefCall, SourceCall, SqlNode } from "../nodes.ts";
import { distinct } from "../plain-data.ts";
import type { Project } from "../project.ts";
import { isSourceCall, parseRelationCall } from "../relation-call.ts";
import { describeMissing, findRelation, isDisabled } from "../resolve.ts";
import type { Workspace } from "../settings/workspace.ts";
import { reportDuplicate } from "./collect.ts";

type Call = RefCall | SourceCall;
type Mutable<T> = { -readonly [K in keyof T]: T[K] };

/** The nodes read so far. Models, seeds, snapshots and sources must all be there before any call is resolved. */
export interface Catalog extends Pick<Project, "name" | "flags"> {
  readonly nodes: Map<string, ProjectNode>;
  readonly disabled: ProjectNode[];
}

/** Turns `ref` and `source` calls into unique ids. */
export class Linker {
  readonly catalog: Catalog;
  readonly #workspace: Workspace;

  constructor(workspace: Workspace, catalog: Catalog) {
    this.#workspace = workspace;
    this.catalog = catalog;
  }

  /** The unique id that `call` means, or `undefined` once that is reported. */
  resolve(from: NodeBase & { readonly config: ProjectNode["config"] }, call: Call): string | undefined {
    const parent = findRelation(this.catalog, from, call);
    if (parent === undefined) {
      this.#workspace.problems.report("error", describeMissing(this.catalog, { location: from.location, ...call }));
    } else if (parent.resourceType === "model") {
      this.#checkAccess(from, from.config.group, parent, call.location ?? from.location);
    }
    return parent?.uniqueId;
  }

  /** Reads a call that is written as YAML text. */
  readCall(text: string, location: SourceLocation): Call | undefined {
    const call = parseRelationCall(text, location);
    if (call === undefined)
      this.#workspace.problems.error(`Expected ref('name') or source('name', 'table').`, location);
    return call;
  }

  link(node: Mutable<SqlNode>): void {
    if (node.resourceType === "test") return this.#linkTest(node);
    const parents = [...node.sources, ...node.refs].flatMap((call) => this.resolve(node, call) ?? []);
    if (node.resourceType === "model") {
      for (const constraint of [...node.constraints, ...node.columns.flatMap((column) => column.constraints)]) {
        const call = constraint.to === undefined ? undefined : this.readCall(constraint.to, node.location);
        const toId = call && this.resolve(node, call);
        if (toId === undefined) continue;
        Object.assign(constraint, { toId });
        // A foreign key may point into its own table.
        if (toId !== node.uniqueId) parents.push(toId);
      }
    }
    node.dependsOn = distinct(parents);
  }

  /** A test of something that is disabled or missing is disabled too. */
  #linkTest(test: Mutable<Extract<SqlNode, { resourceType: "test" }>>): void {
    const { problems, root } = this.#workspace;
    const subject = test.generic && findRelation(this.catalog, test, test.generic.subject);
    const parents: string[] = [];
    for (const call of [...test.sources, ...test.refs]) {
      const parent = findRelation(this.catalog, test, call);
      if (parent === undefined) {
        // A missing subject has been reported where it is described.
        const isKnown = isDisabled(this.catalog, call) || (test.generic !== undefined && subject === undefined);
        const severity = test.packageName === root.name ? root.file.strictness : "warning";
        if (!isKnown)
          problems.report(
            severity,
            describeMissing(this.catalog, { location: test.location, ...call }),
            "NodeNotFoundOrDisabled",
          );
        return this.disable(test);
      }
      if (parent.resourceType === "model") {
        this.#checkAccess(test, test.config.group ?? subject?.config.group, parent, call.location ?? test.location);
      }
      parents.push(parent.uniqueId);
    }
    test.dependsOn = distinct(parents);
    if (test.generic !== undefined && subject !== undefined) {
      test.attachedTo = subject.uniqueId;
      if (!isSourceCall(test.generic.subject) && subject.config.group)
        test.properties = { ...test.properties, group: subject.config.group };
    }
  }

  add(node: ProjectNode): void {
    const other = this.catalog.nodes.get(node.uniqueId);
    if (!node.config.enabled) this.catalog.disabled.push(node);
    else if (other === undefined) this.catalog.nodes.set(node.uniqueId, node);
    else reportDuplicate(node, other, this.#workspace.problems);
  }

  disable(node: ProjectNode): void {
    this.catalog.nodes.delete(node.uniqueId);
    this.catalog.disabled.push({ ...node, config: { ...node.config, enabled: false } } as ProjectNode);
  }

  #checkAccess(from: NodeBase, group: unknown, parent: ModelNode, location: SourceLocation): void {
    const { access, group: parentGroup } = parent.config;
    const { problems, packages } = this.#workspace;
    const isRestricted =
      from.packageName !== parent.packageName &&
      packages.find(({ name }) => name === parent.packageName)?.spec["restrict-access"] === true;
    if (access === "private" && (!group || group !== parentGroup || isRestricted)) {
      const message = `'${parent.name}' is private to the group '${String(parentGroup)}', which '${from.name}' is not in.`;
      problems.error(message, location, "Put both in one group, or set `access: protected`.");
    } else if (access === "protected" && isRestricted) {
      problems.error(`'${parent.name}' is protected: only its package '${parent.packageName}' may use it.`, location);
    }
  }
}

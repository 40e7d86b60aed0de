import type { SourceLocation } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { Invocation } from "../../invocation.ts";
import type { RefCall, SourceCall } from "../../manifest/nodes.ts";
import type { ProjectSettings } from "../../manifest/project.ts";
import { BUILT_IN_MACROS } from "../macros/built-in/index.ts";
import { DISPATCH_PREFIXES, type MacroDefinition, type MacroRegistry } from "../macros/registry.ts";
import { memberOf, type Members } from "../objects/members.ts";
import { dictFromArguments } from "../stdlib/methods/dict.ts";
import { fault } from "../values/fault.ts";
import { native, NativeFunction } from "../values/native.ts";
import { toText } from "../values/text.ts";
import type { Value } from "../values/value.ts";
import type { Context, PlainData, Session } from "./context.ts";
import { INVOCATION_NAMES } from "./invocation-names.ts";
import { NamedNamespace, type NameSource, Namespace } from "./namespace.ts";
import { PROJECT_NAMES } from "./project-names.ts";

/** What all of a project's renderings share. */
export interface Workspace<Settings extends ProjectSettings = ProjectSettings> {
  readonly settings: Settings;
  readonly invocation: Invocation;
  readonly macros: MacroRegistry;
}

const COMMON_NAMES: Members<Context> = { ...INVOCATION_NAMES, ...PROJECT_NAMES };

/**
 * Gives names their meaning, in dbt's order: the node's package's macros, the root project's, packages by name,
 * built-in macros, then the context's own names. Nothing is built until a template asks for it.
 */
export abstract class BaseContext extends Namespace implements Context {
  readonly settings: ProjectSettings;
  readonly invocation: Invocation;
  readonly macros: MacroRegistry;
  readonly packageName: string;
  private readonly known = new Map<string, Value>();
  private storedResults: Map<string, Value> | undefined;

  abstract readonly session: Session | undefined;
  abstract readonly config: PlainData | undefined;
  abstract readonly missingVars: Context["missingVars"];
  abstract ref(call: RefCall): Value;
  abstract source(call: SourceCall): Value;
  abstract configure(values: PlainData, location: SourceLocation): void;
  abstract isIncremental(): boolean | Promise<boolean>;
  /** The names that differ between loading and running, such as `this` and `graph`. */
  protected abstract readonly ownNames: Members<never>;
  /** What a name means that has no other meaning. */
  protected lastResort?(name: string): Value | undefined;

  constructor({ settings, invocation, macros }: Workspace, packageName: string) {
    super();
    this.settings = settings;
    this.invocation = invocation;
    this.macros = macros;
    this.packageName = packageName;
  }

  get vars(): PlainData {
    return this.settings.packages.get(this.packageName)?.vars ?? {};
  }

  get results(): Map<string, Value> {
    return (this.storedResults ??= new Map());
  }

  /** Gives a name a value for this rendering. */
  define(name: string, value: Value): void {
    this.known.set(name, value);
  }

  /** Macros keep notes for each other in `context`, and replace names such as `sql`. */
  override getAttribute(name: string): Value | undefined {
    if (name === "update") {
      return new NativeFunction(name, (call) => {
        for (const [key, value] of dictFromArguments(call).entries()) this.define(toText(key), value);
        return null;
      });
    }
    if (name !== "setdefault") return super.getAttribute(name);
    return native(name, ["key", "default?"], ([key, fallback = null]) => {
      if (!this.contains(key)) this.define(toText(key), fallback);
      return this.getItem(key) ?? null;
    });
  }

  lookup(name: string): Value | undefined {
    if (name === "context") return this;
    let value = this.known.get(name);
    if (value !== undefined) return value;
    value = this.macroNamed(name) ?? this.namespaceNamed(name) ?? this.contextName(name) ?? this.lastResort?.(name);
    if (value !== undefined) this.known.set(name, value);
    return value;
  }

  names(): string[] {
    const macros = [...this.macros.namesIn(this.packageName), ...this.macros.namesIn(this.settings.name)];
    const namespaces = ["dbt", "builtins", ...this.settings.packages.keys()];
    return [...new Set([...macros, ...namespaces, ...BUILT_IN_MACROS.keys(), ...this.contextNames()])];
  }

  builtIn(name: string): Value | undefined {
    return BUILT_IN_MACROS.get(name);
  }

  dispatch(name: string, namespace: string | null): Value {
    if (name.includes(".")) {
      const [packageName, macroName] = name.split(".");
      throw fault(`adapter.dispatch takes a name without a dot`, `Write dispatch('${macroName}', '${packageName}').`);
    }
    const order = this.macros.searchOrder(namespace);
    for (const packageName of order ?? [undefined]) {
      for (const prefix of DISPATCH_PREFIXES) {
        const found =
          packageName === undefined ? this.macroNamed(prefix + name) : this.inPackage(packageName, prefix + name);
        if (found !== undefined) return found;
      }
    }
    const searched = order ?? [...new Set([this.packageName, this.settings.name]), "dbt"];
    throw fault(
      `adapter.dispatch found neither postgres__${name} nor default__${name} in ${searched.join(", ")}`,
      didYouMean(
        `default__${name}`,
        searched.flatMap((it) => this.macros.namesIn(it)),
      ) ?? "Define one of them, or pass the package that does as macro_namespace.",
    );
  }

  /** The value of one of the user's macros, when a template reaches for it. */
  protected use(definition: MacroDefinition): Value {
    return definition.macro;
  }

  /** Likewise of a built-in one. */
  protected useBuiltIn(name: string): Value | undefined {
    return this.builtIn(name);
  }

  inPackage(packageName: string, name: string): Value | undefined {
    if (packageName === "dbt") return this.useBuiltIn(name);
    const definition = this.macros.inPackage(packageName, name);
    return definition && this.use(definition);
  }

  private macroNamed(name: string): Value | undefined {
    const definition = this.macros.visibleFrom(this.packageName, name);
    if (definition) return this.use(definition);
    return this.macros.hasPackage(name) ? undefined : this.useBuiltIn(name);
  }

  private namespaceNamed(name: string): Value | undefined {
    let source: NameSource;
    if (name === "builtins") {
      source = { lookup: (member) => this.contextName(member), names: () => this.contextNames() };
    } else if (name === "dbt" || this.macros.hasPackage(name)) {
      const names = (): string[] => (name === "dbt" ? [...BUILT_IN_MACROS.keys()] : this.macros.namesIn(name));
      source = { lookup: (member) => this.inPackage(name, member), names };
    } else {
      return undefined;
    }
    return new NamedNamespace(name, source, this.session === undefined);
  }

  private contextName(name: string): Value | undefined {
    const own = memberOf(this.ownNames, this as never, name);
    return own === undefined ? memberOf(COMMON_NAMES, this, name) : own;
  }

  private contextNames(): string[] {
    return [...Object.keys(this.ownNames), ...Object.keys(COMMON_NAMES)];
  }
}

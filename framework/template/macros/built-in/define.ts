import { type Context, contextOf, type Session } from "../../context/context.ts";
import { fault } from "../../values/fault.ts";
import type { Bound } from "../../values/native.ts";
import { toText } from "../../values/text.ts";
import type { Call, Outcome, Steps, Value } from "../../values/value.ts";

/** One of dbt's own macros. */
export interface BuiltInMacro {
  readonly parameters: readonly string[];
  body(values: (Value | undefined)[], call: Call): Outcome;
  /**
   * Set if it goes through `adapter.dispatch`. `postgres` means that `postgres__x` exists besides `default__x`;
   * where dbt has none, one would hide a project's `default__x`.
   */
  readonly dispatch?: "default" | "postgres";
  /** What a project's implementation is passed for an argument that was left out, if not None. */
  readonly defaults?: Readonly<Record<string, Value>>;
  /** How many of the arguments are passed on to it, if not all. */
  readonly dispatchedCount?: number;
}

export type BuiltInMacros = Readonly<Record<string, BuiltInMacro>>;

type Define = <const Names extends readonly string[]>(
  parameters: Names,
  body: (values: Bound<Names>, call: Call) => Outcome,
  defaults?: BuiltInMacro["defaults"],
) => BuiltInMacro;

function definer(dispatch: BuiltInMacro["dispatch"]): Define {
  return (parameters, body, defaults) => ({ parameters, body: body as BuiltInMacro["body"], dispatch, defaults });
}

export const plain = definer(undefined);
export const dispatched = definer("default");
export const forPostgres = definer("postgres");

/** A template literal that prints its values as a template does. */
export function print(strings: TemplateStringsArray, ...values: readonly Value[]): string {
  return strings.reduce((text, string, index) => text + toText(values[index - 1] ?? null) + string);
}

/** Calls `dbt.<name>`, which dispatches to a project's implementation if there is one. */
export function callBuiltIn(call: Call, name: string, ...args: Value[]): Steps<Value> {
  return call.invoke(contextOf(call).builtIn(name) ?? null, args);
}

/** Runs `work` when the database may be queried. While the project loads, the macro gives `whileParsing`. */
export function withSession(
  call: Call,
  whileParsing: Value,
  work: (session: Session, context: Context) => Outcome,
): Outcome {
  const context = contextOf(call);
  return context.session === undefined ? whileParsing : work(context.session, context);
}

/** The text of the `{% call %}` block around a macro. */
export function* callerText(call: Call, macroName: string, caller: Value | undefined): Steps<string> {
  if (caller === undefined) {
    throw fault(`${macroName}() needs a body`, `Write {% call ${macroName}(...) %} ... {% endcall %}.`);
  }
  return toText(yield* call.invoke(caller));
}

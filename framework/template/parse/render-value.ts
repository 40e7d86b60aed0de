import type { Target } from "../../database/target.ts";
import type { SourceLocation } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import type { PlainData, Variables } from "../context/context.ts";
import { INVOCATION_NAMES, targetValue } from "../context/invocation-names.ts";
import { hasJinja, parseTemplate } from "../language/template.ts";
import { memberOf, type Members } from "../objects/members.ts";
import { expectText, native } from "../values/native.ts";
import { toPlain } from "../values/plain.ts";
import { runSync } from "../values/steps.ts";
import type { Globals, Value } from "../values/value.ts";

/** What a template in a YAML file can see. It has no macros. */
export interface ValueScope {
  readonly invocation: Invocation;
  readonly vars?: PlainData;
  readonly target?: Target;
  readonly projectName?: string;
  /** The text of a doc block. Throws a `TsdbtError` if there is none. */
  readonly doc?: (name: string, packageName: string | undefined) => string;
  readonly allowSecrets?: boolean;
}

const VALUE_NAMES: Members<ValueScope & Variables> = {
  ...INVOCATION_NAMES,
  target: ({ target }) => target && targetValue(target),
  project_name: ({ projectName }) => projectName,
  doc: ({ doc }) =>
    doc &&
    native("doc", ["name_or_package", "name?"], ([first, second]) => {
      const name = expectText(second ?? first, "The doc block's name");
      return doc(name, second === undefined ? undefined : expectText(first, "The package's name"));
    }),
};

/** Renders one YAML string to plain data. A template that prints one value gives that value, and any other gives text. */
export function renderValue(text: string, location: SourceLocation, scope: ValueScope): unknown {
  if (!hasJinja(text)) return text;
  const owner = {
    ...scope,
    vars: scope.vars ?? {},
    missingVars: undefined,
    allowsSecrets: scope.allowSecrets,
  };
  const known = new Map<string, Value | undefined>();
  const globals: Globals = {
    lookup(name) {
      if (!known.has(name)) known.set(name, memberOf(VALUE_NAMES, owner, name));
      return known.get(name);
    },
    names: () => Object.keys(VALUE_NAMES),
  };
  return toPlain(runSync(parseTemplate(text, location).renderNative(globals)));
}

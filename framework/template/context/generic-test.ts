import type { TestQuery } from "../../build/tests/test-query.ts";
import { type SourceLocation, TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { GenericTest } from "../../manifest/nodes.ts";
import type { BuiltInTest } from "../generic-tests/generic-test.ts";
import { GENERIC_TESTS } from "../generic-tests/index.ts";
import { callValue, hasJinja, parseTemplate } from "../language/template.ts";
import { builtInTestQuery, filtered } from "../macros/built-in/tests.ts";
import { Dict } from "../values/collections.ts";
import { bindArguments, NO_KEYWORDS } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import { toText } from "../values/text.ts";
import type { Steps, Value } from "../values/value.ts";
import type { BaseContext } from "./base-context.ts";

/** dbt lets an argument be one of these calls without braces around it. */
const BARE_CALL = /^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$/;

function* renderArgument(value: Value, context: BaseContext, location: SourceLocation): Steps<Value> {
  if (typeof value === "string") {
    const text = BARE_CALL.test(value) ? `{{ ${value} }}` : value;
    if (!hasJinja(text)) return value;
    return yield* parseTemplate(text, location).renderNative(context, { lenient: context.session === undefined });
  }
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) value[index] = yield* renderArgument(item, context, location);
  } else if (value instanceof Dict) {
    for (const [key, item] of value.entries()) value.set(key, yield* renderArgument(item, context, location));
  }
  return value;
}

function* subjectRelation({ subject }: GenericTest, context: BaseContext, location: SourceLocation): Steps<Value> {
  const isSource = "sourceName" in subject;
  const override = context.macros.visibleFrom(context.packageName, isSource ? "source" : "ref");
  if (override === undefined) {
    const call = subject.location ? subject : { ...subject, location };
    return "sourceName" in call ? context.source(call) : context.ref(call);
  }
  const args = isSource ? [subject.sourceName, subject.tableName] : [subject.package ?? [], subject.name].flat();
  const kwargs =
    isSource || subject.version === undefined ? NO_KEYWORDS : new Map([["version", fromPlain(subject.version)]]);
  return yield* callValue(context.lookup(override.name) ?? null, args, kwargs, context, location);
}

function unknownTest({ name, namespace }: GenericTest, { macros }: BaseContext, location: SourceLocation): TsdbtError {
  const defined = macros.all().filter((macro) => macro.name.startsWith("test_"));
  const elsewhere = defined.find((macro) => macro.name === `test_${name}`);
  const isUninstalled = namespace !== undefined && namespace !== "dbt" && !macros.hasPackage(namespace);
  const hint = elsewhere
    ? `Write ${elsewhere.packageName}.${name}.`
    : isUninstalled
      ? `The package ${namespace} is not installed. Add it to packages.yml and run \`tsdbt deps\`.`
      : (didYouMean(name, [...GENERIC_TESTS.keys(), ...defined.map((macro) => macro.name.slice("test_".length))]) ??
        `Define it with {% test ${name}(model, column_name) %}.`);
  return new TsdbtError("template", `There is no test named '${namespace ? `${namespace}.` : ""}${name}'`, {
    location,
    hint,
  });
}

/** The built-in test that this is, if nothing in the project changes how it renders. */
function unchangedBuiltIn(test: GenericTest, { macros, packageName }: BaseContext): BuiltInTest | undefined {
  if (test.namespace !== undefined) return undefined;
  const isChanged =
    macros.replacementOf(`test_${test.name}`, packageName) ?? macros.replacementOf("get_where_subquery", packageName);
  return isChanged ? undefined : GENERIC_TESTS.get(test.name);
}

/** Renders a generic test's arguments and then its query, which is empty while the project loads. */
export function* renderGenericTest(
  test: GenericTest,
  context: BaseContext,
  location: SourceLocation,
): Steps<TestQuery> {
  const kwargs = new Map<string, Value>();
  for (const [name, data] of Object.entries(test.arguments)) {
    const value = fromPlain(data);
    const isVerbatim = name === "column_name" || (typeof value !== "object" && typeof value !== "string");
    kwargs.set(name, isVerbatim ? value : yield* renderArgument(value, context, location));
  }
  const relation = yield* subjectRelation(test, context, location);
  const builtIn = unchangedBuiltIn(test, context);
  if (builtIn) {
    try {
      const args = bindArguments(
        test.name,
        builtIn.parameters.map((name) => `${name}?` as const),
        { args: [], kwargs },
      );
      if (context.session === undefined) return { failingRows: "" };
      return builtInTestQuery(builtIn, context, { model: filtered(context, relation), relation }, args);
    } catch (error) {
      if (!(error instanceof TsdbtError) || error.location) throw error;
      throw new TsdbtError(error.code, error.message, { location, hint: error.hint });
    }
  }
  const macroName = `test_${test.name}`;
  const macro = test.namespace === undefined ? context.lookup(macroName) : context.inPackage(test.namespace, macroName);
  if (macro === undefined) throw unknownTest(test, context, location);
  kwargs.set(
    "model",
    yield* callValue(context.lookup("get_where_subquery") ?? null, [relation], NO_KEYWORDS, context, location),
  );
  return { failingRows: toText(yield* callValue(macro, [], kwargs, context, location)) };
}

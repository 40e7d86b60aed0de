import { didYouMean } from "../../errors/suggest.ts";
import { Dict } from "../values/collections.ts";
import { fault } from "../values/fault.ts";
import type { Arguments } from "../values/native.ts";
import { Tuple, Undefined } from "../values/value.ts";
import type { NodeOf, Parameter } from "./nodes.ts";
import type { Frame } from "./render.ts";

const NO_CALLER = new Undefined(() => fault("No caller defined", "Call this macro with {% call %} ... {% endcall %}."));

/** Sets a macro's parameters, `varargs`, `kwargs` and `caller` in its frame. Returns those left to their defaults. */
export function bindMacroArguments(macro: NodeOf<"Macro">, { args, kwargs }: Arguments, frame: Frame): Parameter[] {
  const { name, parameters, mentions } = macro;
  const spare = kwargs.size > 0 ? new Map(kwargs) : undefined;
  const missing: Parameter[] = [];
  parameters.forEach((parameter, index) => {
    let value = args[index];
    if (value === undefined) {
      value = kwargs.get(parameter.name);
      spare?.delete(parameter.name);
    }
    if (value === undefined) {
      missing.push(parameter);
      value = new Undefined(() => fault(`parameter '${parameter.name}' was not provided`, `Pass it to ${name}().`));
    }
    frame.set(parameter.name, value);
  });

  if (mentions.has("caller")) {
    frame.set("caller", kwargs.get("caller") ?? NO_CALLER);
    spare?.delete("caller");
  }
  if (mentions.has("kwargs")) frame.set("kwargs", new Dict(spare));
  else for (const keyword of spare?.keys() ?? []) throw unwantedKeyword(macro, keyword);

  if (mentions.has("varargs")) frame.set("varargs", new Tuple(args.slice(parameters.length)));
  else if (args.length > parameters.length) {
    throw fault(`macro '${name}' takes not more than ${parameters.length} argument(s)`, describeParameters(macro));
  }
  return missing;
}

function describeParameters({ name, parameters }: NodeOf<"Macro">): string {
  return `It is defined as ${name}(${parameters.map((parameter) => parameter.name).join(", ")}).`;
}

function unwantedKeyword(macro: NodeOf<"Macro">, keyword: string): Error {
  const names = macro.parameters.map((parameter) => parameter.name);
  if (names.includes(keyword)) {
    return fault(`macro '${macro.name}' got multiple values for argument '${keyword}'`, describeParameters(macro));
  }
  const hint = didYouMean(keyword, names) ?? describeParameters(macro);
  return fault(`macro '${macro.name}' takes no keyword argument '${keyword}'`, hint);
}

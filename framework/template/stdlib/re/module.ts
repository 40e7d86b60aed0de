import { fault } from "../../values/fault.ts";
import { bindArguments, expectInt, expectText, Module, native, NativeFunction } from "../../values/native.ts";
import type { Value } from "../../values/value.ts";
import { Pattern } from "./pattern.ts";
import { FLAG_LETTERS, FLAGS } from "./translate.ts";

const CACHED_PATTERNS = 512;
const cache = new Map<string, Pattern>();

function compile(pattern: Value, flags: Value = 0): Pattern {
  const bits = expectInt(flags, "flags");
  if (pattern instanceof Pattern) {
    if (bits !== 0) throw fault("cannot process flags argument with a compiled pattern");
    return pattern;
  }
  const text = expectText(pattern, "The pattern");
  const key = `${bits} ${text}`;
  if (cache.size >= CACHED_PATTERNS) cache.clear();
  const compiled = cache.get(key) ?? new Pattern(text, bits);
  cache.set(key, compiled);
  return compiled;
}

/** The function that compiles its pattern and calls the method of the same name. */
function shortcut(name: string, parameters: readonly string[]): NativeFunction {
  return new NativeFunction(name, (call) => {
    const [pattern, ...rest] = bindArguments(name, ["pattern", ...parameters, "flags?"], call);
    const args = rest.slice(0, parameters.length).filter((value) => value !== undefined);
    return call.invoke(compile(pattern, rest[parameters.length]).getAttribute(name) ?? null, args);
  });
}

export function reModule(): Module {
  const functions = [
    ...["findall", "finditer", "fullmatch", "match", "search"].map((name) => shortcut(name, ["string"])),
    ...["sub", "subn"].map((name) => shortcut(name, ["repl", "string", "count?"])),
    shortcut("split", ["string", "maxsplit?"]),
    native("compile", ["pattern", "flags?"], ([pattern, flags]) => compile(pattern, flags)),
    native("escape", ["pattern"], ([text]) =>
      expectText(text, "The text").replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, "\\$&"),
    ),
    native("purge", [], () => {
      cache.clear();
      return null;
    }),
  ];
  const letters = Object.entries(FLAG_LETTERS).map(([letter, bit]) => [letter.toUpperCase(), bit] as const);
  return new Module("re", { ...Module.membersOf(functions), ...FLAGS, ...Object.fromEntries(letters) });
}

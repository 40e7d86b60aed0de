import type { SourceLocation } from "../errors/error.ts";
import type { RefCall, SourceCall } from "./nodes.ts";

const CALL = /^\s*(ref|source)\s*\((.*?),?\s*\)\s*$/s;
const ARGUMENT = /^\s*(?:(v|version)\s*=\s*)?(?:'([^'\\]*)'|"([^"\\]*)"|(\d+(?:\.\d+)?))\s*$/;

/** Reads `ref('a')` or `source('a', 'b')` with literal arguments, as YAML spells them. Anything else is `undefined`. */
export function parseRelationCall(text: string, location: SourceLocation): RefCall | SourceCall | undefined {
  const [, callee, argumentText] = CALL.exec(text) ?? [];
  if (argumentText === undefined) return undefined;
  const names: string[] = [];
  let version: string | number | undefined;
  for (const argument of argumentText.split(",")) {
    const match = ARGUMENT.exec(argument);
    if (match === null) return undefined;
    const quoted = match[2] ?? match[3];
    if (match[1] !== undefined) version = quoted ?? Number(match[4]);
    else if (quoted === undefined) return undefined;
    else names.push(quoted);
  }
  const [first, second] = names;
  if (first === undefined || names.length > 2) return undefined;
  if (callee === "source") return second === undefined ? undefined : { sourceName: first, tableName: second, location };
  return second === undefined
    ? { name: first, version, location }
    : { package: first, name: second, version, location };
}

export function isSourceCall(call: RefCall | SourceCall): call is SourceCall {
  return "sourceName" in call;
}

export function splitCalls(calls: readonly (RefCall | SourceCall)[]): { refs: RefCall[]; sources: SourceCall[] } {
  return { refs: calls.filter((call): call is RefCall => !isSourceCall(call)), sources: calls.filter(isSourceCall) };
}

/** The call as a template would write it. */
export function callText(call: RefCall | SourceCall): string {
  if (isSourceCall(call)) return `source('${call.sourceName}', '${call.tableName}')`;
  const version = call.version === undefined ? "" : `, version='${call.version}'`;
  return `ref(${call.package === undefined ? "" : `'${call.package}', `}'${call.name}'${version})`;
}

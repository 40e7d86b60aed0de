import type { RefCall, SourceCall } from "../nodes.ts";
import type { Dict } from "../project.ts";

export function refToDict(call: RefCall): Dict {
  return { name: call.name, package: call.package ?? null, version: call.version ?? null };
}

export function sourceToList(call: SourceCall): string[] {
  return [call.sourceName, call.tableName];
}

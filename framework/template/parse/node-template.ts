import type { SourceLocation } from "../../errors/error.ts";
import { parseTemplate, type Template } from "../language/template.ts";
import type { MacroRegistry } from "../macros/registry.ts";

const parsedByProject = new WeakMap<MacroRegistry, Map<string, { code: string; template: Template }>>();

/** A node's template, parsed once for both loading and running. */
export function nodeTemplate(project: MacroRegistry, code: string, location: SourceLocation): Template {
  let parsed = parsedByProject.get(project);
  if (parsed === undefined) parsedByProject.set(project, (parsed = new Map()));
  const key = `${location.file}:${location.line}:${location.column}`;
  const earlier = parsed.get(key);
  if (earlier?.code === code) return earlier.template;
  const template = parseTemplate(code, location);
  parsed.set(key, { code, template });
  return template;
}

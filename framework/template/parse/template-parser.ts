import type { Invocation } from "../../invocation.ts";
import type { ProjectSettings } from "../../manifest/project.ts";
import { renderGenericTest } from "../context/generic-test.ts";
import { callValue, hasJinja } from "../language/template.ts";
import { macrosOf } from "../macros/registry.ts";
import { NO_KEYWORDS } from "../values/native.ts";
import { runSync } from "../values/steps.ts";
import { toText } from "../values/text.ts";
import { nodeTemplate } from "./node-template.ts";
import { ParseContext } from "./parse-context.ts";
import type { TemplateParser } from "./types.ts";

export function createTemplateParser(settings: ProjectSettings, invocation: Invocation): TemplateParser {
  const macros = macrosOf(settings);
  const workspace = { settings, invocation, macros };
  return {
    macros,
    parse(subject, code, location = subject.location) {
      const context = new ParseContext(workspace, subject);
      if (hasJinja(code)) runSync(nodeTemplate(macros, code, location).render(context, { lenient: true }));
      return context.calls;
    },
    parseGenericTest(subject, test) {
      const context = new ParseContext(workspace, subject);
      runSync(renderGenericTest(test, context, subject.location));
      return context.calls;
    },
    generateName(part, custom, subject) {
      const name = `generate_${part}_name`;
      if (!macros.replacementOf(name, subject.packageName)) return undefined;
      const node = new ParseContext(workspace, subject).lookup("model") ?? null;
      // The macro sees the vars and macros of the package that defines it.
      const packageName = macros.visibleFrom(subject.packageName, name)?.packageName ?? settings.name;
      const context = new ParseContext(workspace, { ...subject, packageName }, true);
      const macro = context.lookup(name) ?? null;
      const result = runSync(callValue(macro, [custom, node], NO_KEYWORDS, context, subject.location));
      return result === null ? "" : toText(result).trim();
    },
  };
}

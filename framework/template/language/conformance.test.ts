import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TsdbtError } from "../../errors/error.ts";
import { Decimal } from "../values/decimal.ts";
import { native } from "../values/native.ts";
import { runSync } from "../values/steps.ts";
import { toRepr, toText } from "../values/text.ts";
import { globalsOf, parseTemplate } from "./template.ts";

// Each line of a fixture is a template, most of them generated, with what dbt-core 1.11's Jinja made of it.
// `native` templates give the repr of their value. Macros were left their names, which dbt hides inside a model.
const fixtures = new URL("fixtures/", import.meta.url);
const shared = new URL("../../../../shared/jinja-cases.json", import.meta.url);
const globals = globalsOf({ decimal: native("decimal", ["text"], ([text]) => Decimal.parse(toText(text))) });

function outcomeOf({ template, native }) {
  const input = template === undefined ? { native } : { template };
  try {
    const parsed = parseTemplate(template ?? native, { file: "case.sql" });
    const output = native ? toRepr(runSync(parsed.renderNative(globals))) : runSync(parsed.render(globals)).text;
    return { ...input, output };
  } catch (error) {
    if (error instanceof TsdbtError && error.location?.line) return { ...input, fails: true };
    throw error;
  }
}

describe("templates print what they print under dbt", () => {
  test.each(readdirSync(fixtures))("%s", (name) => {
    const lines = readFileSync(new URL(name, fixtures), "utf8").trim().split("\n");
    const cases = lines.map((line) => JSON.parse(line));
    expect(cases.map(outcomeOf)).toEqual(cases);
  });

  test.skipIf(!existsSync(shared))("the shared cases", () => {
    const cases = JSON.parse(readFileSync(shared, "utf8"));
    expect(cases.map(outcomeOf)).toEqual(cases);
  });
});

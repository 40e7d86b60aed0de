import { hash } from "node:crypto";
import { resolve } from "node:path";
import * as z from "zod";
import { quoteIdentifier } from "../../database/quote.ts";
import type { Column } from "../../extract/source.ts";
import { checkExport, columnsShape } from "../../user-code/columns.ts";
import type { CodeModel } from "../../user-code/define-model.ts";
import { loadUserModule } from "../../user-code/load-module.ts";
import type { ModelCode } from "../nodes.ts";

const modelShape = z.strictObject({
  refs: z.array(z.string()).default([]),
  sources: z.array(z.string().regex(/^[^.]+\..+$/, "write a source as source.table")).default([]),
  vars: z.record(z.string(), z.json()).default({}),
  config: z.looseObject({ materialized: z.enum(["table", "incremental"]).default("table") }).prefault({}),
  columns: columnsShape.refine((columns) => columns.length > 0, "declare at least one"),
  deterministic: z.boolean().optional(),
  resumable: z.boolean().optional(),
  run: z.function(),
});

/** A value as a Jinja expression. Inside a string nothing is Jinja, so no text of the user's becomes any. */
function literal(value: unknown): string {
  return `fromjson(${JSON.stringify(JSON.stringify(value))})`;
}

function typeOf({ type, srid }: Column): string {
  return type === "geometry" ? `geometry(Geometry, ${srid})` : type;
}

/**
 * Loads a TypeScript model, with a template that stands for it: the same config, parents, vars and columns, and no rows.
 * So it is linked, selected, compared with earlier runs and proven like any other model.
 */
export async function loadCodeModel(projectDir: string, file: string): Promise<{ code: ModelCode; rawCode: string }> {
  const { defaultExport, code, blame } = await loadUserModule(projectDir, resolve(projectDir, file), "model");
  const usage = "defineModel({ refs: [...], columns: { ... }, async *run({ read }) { ... } })";
  const { refs, sources, vars, config, columns } = checkExport(modelShape, defaultExport, file, "model", usage);
  const inputs = new Map([
    ...refs.map((name) => [name, `{{ ref(${literal(name)}) }}`] as const),
    ...sources.map((name) => [name, `{{ source(*${literal(name.split(/\.(.*)/, 2))}) }}`] as const),
  ]);
  const entries = Object.entries(vars).map(
    ([name, fallback]) => `${literal(name)}: var(${literal(name)}, ${literal(fallback)})`,
  );
  const varsTemplate = `{{ tojson({${entries.join(", ")}}) }}`;
  const emptySelect = `select ${columns.map((column) => `null::${typeOf(column)} as ${quoteIdentifier(column.name)}`).join(", ")}`;
  const rawCode = [
    `{{ config(**${literal(config)}) }}`,
    `-- Stands for TypeScript with the digest ${hash("sha256", code)} and the vars ${varsTemplate}`,
    `{{ ${literal(emptySelect)} }}`,
    "where false",
    ...[...inputs.values()].map((input) => `  and exists (select from ${input})`),
  ].join("\n");
  return { rawCode, code: { model: defaultExport as CodeModel, columns, inputs, varsTemplate, emptySelect, blame } };
}

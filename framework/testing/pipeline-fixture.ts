import { existsSync } from "node:fs";
import { join } from "node:path";
import { cleanUpLater } from "./cleanup.ts";
import { manifestOf, things } from "./extract-fixture.ts";
import { serveLoopback, type Loopback } from "./publishers/loopback.ts";
import { socrataPublisher, type ServedSocrataDataset } from "./publishers/socrata.ts";
import type { SocrataRow } from "./publishers/soql.ts";
import { createProject, type Files, type TestProject } from "./test-project.ts";

const NAMES = ["lots", "racks"] as const;

type Name = (typeof NAMES)[number];

/** Two unrelated lines, `lots` and `racks`, each a source, a model with a test, an export and a site. */
export interface PipelineFixture extends TestProject {
  readonly server: Loopback;
  /** Gives a source that many rows, or those rows. Without either, its publisher answers 404. */
  publish(name: Name, rows?: number | readonly SocrataRow[]): void;
  /** How many rows a site shows. */
  shown(name: Name): number | undefined;
  /** Adds to the manifest. */
  extend(yaml: string): void;
}

export async function createPipelineFixture(files: Files = {}): Promise<PipelineFixture> {
  const ids = { lots: "lots-0001", racks: "rack-0001" };
  const columns = ["id", "name"].map((fieldName) => ({ fieldName, dataTypeName: "text" }));
  const datasets = new Map<Name, ServedSocrataDataset>();
  const server = await serveLoopback((request) => socrataPublisher([...datasets.values()])(request));
  cleanUpLater(() => server.close());
  const sources = NAMES.map((name) => [name, { type: "socrata", url: server.url, dataset: ids[name] }] as const);
  const lines = (line: (name: Name) => string): string => NAMES.map((name) => `  - ${line(name)}\n`).join("");
  const manifest =
    manifestOf(Object.fromEntries(sources)) +
    `models: {+materialized: table}\nexports:\n${lines((name) => `{name: ${name}, model: ${name}, format: json}`)}` +
    `sites:\n${lines((name) => `{name: ${name}, pages: web, exports: [${name}]}`)}`;
  const models = NAMES.map((name) => [`models/${name}.sql`, `select id, name from {{ source('city', '${name}') }}`]);
  const project = await createProject({
    "manifest.yml": manifest,
    "web/index.html": "<h1>Map</h1>",
    "models/models.yml": `models:\n${lines((name) => `{name: ${name}, columns: [{name: id, data_tests: [unique]}]}`)}`,
    ...(Object.fromEntries(models) as Files),
    ...files,
  });
  let rowsUpdatedAt = 1_700_000_000;
  const fixture: PipelineFixture = {
    ...project,
    server,
    publish(name, given) {
      const rows = typeof given === "number" ? things(given) : given;
      if (rows) datasets.set(name, { id: ids[name], columns, rows, rowsUpdatedAt: (rowsUpdatedAt += 60) });
      else datasets.delete(name);
    },
    shown(name) {
      const path = `target/sites/${name}/data/${name}.json`;
      return existsSync(join(project.dir, path)) ? (JSON.parse(project.read(path)) as unknown[]).length : undefined;
    },
    extend: (yaml) => project.write("manifest.yml", manifest + yaml),
  };
  for (const name of NAMES) fixture.publish(name, 3);
  return fixture;
}

import { cleanUpLater } from "./cleanup.ts";
import { serveLoopback, type Loopback, type LoopbackRequest } from "./publishers/loopback.ts";
import {
  socrataPublisher,
  type ServedSocrataColumn,
  type ServedSocrataDataset,
  type SocrataOptions,
} from "./publishers/socrata.ts";
import type { SocrataRow } from "./publishers/soql.ts";
import type { CommandResult } from "./test-command.ts";
import { createProject, type Files, type TestProject } from "./test-project.ts";

type Settings = Readonly<Record<string, unknown>>;

/** A project whose source table `city.things` (in `raw.things`) comes from a loopback Socrata. */
export interface ExtractFixture extends TestProject {
  readonly server: Loopback;
  readonly dataset: ServedSocrataDataset;
  /** Rewrites the manifest with these settings in the `extract:` block. */
  configure(settings: Settings): void;
  /** Changes the dataset and moves its date. Columns are types by field name. */
  publish(rows: readonly SocrataRow[], columns?: Readonly<Record<string, string>>): void;
  /** Runs `tsdbt extract`, and throws unless it exits with 0. */
  extract(...flags: string[]): Promise<CommandResult>;
  /** Each row as an array. */
  values(sql: string): Promise<unknown[][]>;
}

export interface FixtureOptions extends SocrataOptions {
  readonly rows?: readonly SocrataRow[];
  readonly columns?: Readonly<Record<string, string>>;
  readonly files?: Files;
}

export function things(count: number): { id: string; name: string }[] {
  return Array.from({ length: count }, (_, index) => ({ id: String(index + 1), name: `thing ${index + 1}` }));
}

export function isPageRequest({ parameters }: LoopbackRequest): boolean {
  return parameters.has("$order");
}

/** A manifest with one source, `city`, given each table's `extract:` block. */
export function manifestOf(blocks: Readonly<Record<string, Settings>>): string {
  const tables = Object.entries(blocks).map(([name, block]) => {
    const lines = Object.entries(block).map(([key, value]) => `          ${key}: ${JSON.stringify(value)}\n`);
    return `      - name: ${name}\n        extract:\n${lines.join("")}`;
  });
  return `name: demo\nsources:\n  - name: city\n    schema: raw\n    tables:\n${tables.join("")}`;
}

function columnsOf(types: Readonly<Record<string, string>>): ServedSocrataColumn[] {
  return Object.entries(types).map(([fieldName, dataTypeName]) => ({ fieldName, dataTypeName }));
}

export async function createExtractFixture(
  settings: Settings = {},
  options: FixtureOptions = {},
): Promise<ExtractFixture> {
  const { rows = things(10), columns = { id: "number", name: "text" } } = options;
  const dataset: ServedSocrataDataset = {
    id: "abcd-1234",
    rows,
    columns: columnsOf(columns),
    rowsUpdatedAt: 1_700_000_000,
  };
  const server = await serveLoopback(socrataPublisher([dataset], options));
  cleanUpLater(() => server.close());
  const project = await createProject(options.files);
  const fixture: ExtractFixture = {
    ...project,
    server,
    dataset,
    configure: (more) =>
      project.write(
        "manifest.yml",
        manifestOf({ things: { type: "socrata", url: server.url, dataset: dataset.id, ...more } }),
      ),
    publish(newRows, newColumns) {
      dataset.rows = newRows;
      if (newColumns) dataset.columns = columnsOf(newColumns);
      dataset.rowsUpdatedAt = (dataset.rowsUpdatedAt ?? 0) + 60;
    },
    async extract(...flags) {
      const result = await project.runInProcess("extract", ...flags);
      if (result.code !== 0) throw new Error(`extract exited with ${result.code}:\n${result.output}`);
      return result;
    },
    values: async (sql) => (await project.query<object>(sql)).map((row) => Object.values(row)),
  };
  fixture.configure(settings);
  return fixture;
}

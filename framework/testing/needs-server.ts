import type { Reporter, TestModule } from "vitest/node";

export const NEEDS_SERVER = "needs a native Postgres server";

/** Lists, at the end of a run on PGlite, the tests that it could not run. */
export default class NeedsServerReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const names = modules.flatMap((module) =>
      [...module.children.allTests("skipped")]
        .filter((test) => (test.result() as { note?: string }).note === NEEDS_SERVER)
        .map((test) => `  ${module.relativeModuleId}: ${test.fullName}\n`),
    );
    if (names.length === 0) return;
    process.stdout.write(`The tests ran on PGlite. Each of these ${NEEDS_SERVER} with PostGIS:\n${names.join("")}`);
  }
}

import { onTestFinished, TestRunner } from "vitest";

type Cleanup = () => unknown;

const afterFile: Cleanup[] = [];

/** Runs `cleanup` after the current test, or after the file for what `beforeAll` made. The last one added runs first. */
export function cleanUpLater(cleanup: Cleanup): void {
  if (TestRunner.getCurrentTest())
    onTestFinished(async () => {
      await cleanup();
    });
  else cleanUpAfterFile(cleanup);
}

export function cleanUpAfterFile(cleanup: Cleanup): void {
  afterFile.unshift(cleanup);
}

export async function cleanUpFile(): Promise<void> {
  for (const cleanup of afterFile.splice(0)) await cleanup();
}

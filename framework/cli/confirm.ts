import { createInterface } from "node:readline";
import type { Host } from "./host.ts";

/** Asks a question that only `y` or `yes` agrees to. */
export async function confirm(question: string, { keyboard, stderr, signal }: Host): Promise<boolean> {
  if (!keyboard) return false;
  stderr.write(`${question} [y/N] `);
  const answers = createInterface({ input: keyboard, terminal: false, signal });
  const { value } = await answers[Symbol.asyncIterator]().next();
  answers.close();
  return /^\s*y(es)?\s*$/i.test(String(value));
}

import { createHash } from "node:crypto";

/** Of plain data. It is stored, so it must give the same in every release. */
export function hashOf(value: unknown): string {
  const text = JSON.stringify(value, (_key, item: unknown) => (typeof item === "bigint" ? String(item) : item));
  return createHash("sha256").update(text).digest("hex");
}

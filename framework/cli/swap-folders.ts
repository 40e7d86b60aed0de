// The process that export/output/replace.ts starts. It has a process group of its own, so a kill of the command misses it.
import { renameSync } from "node:fs";
import type { Places, SwapReport } from "../export/output/replace.ts";

function swap({ path, draft, previous }: Places): SwapReport {
  try {
    renameSync(path, previous);
    renameSync(draft, path);
    // Under this name, a half-deleted folder is never put back.
    renameSync(previous, draft);
    return {};
  } catch (error) {
    const { message, syscall } = error as NodeJS.ErrnoException;
    return { failure: { message, syscall } };
  }
}

// A service manager sends this to every process of the service. This one ends with its work or with its parent.
process.on("SIGTERM", () => {});
process.once("message", (places: Places) => process.send?.(swap(places)));
process.send?.("ready" satisfies SwapReport);

import { TsdbtError } from "../../errors/error.ts";

/** A mistake in a template. The renderer adds the place and the chain of macro calls. */
export function fault(message: string, hint?: string): TsdbtError {
  return new TsdbtError("template", message, { hint });
}

export { ProjectErrors } from "./errors/error.ts";
export type { EngineEvent } from "./events.ts";
export { createInvocation, type Invocation } from "./invocation.ts";
export { loadTarget } from "./manifest/load-target.ts";
export * from "./user-code/user-api.ts";

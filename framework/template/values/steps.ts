import { fault } from "./fault.ts";
import { HostObject, type Outcome, type Steps, type Value } from "./value.ts";

/** `await`, for use in a generator: `const rows = yield* wait(query)`. */
export function* wait<T>(promise: Promise<T>): Steps<T> {
  return (yield promise) as T;
}

export function isSettled(outcome: Outcome): outcome is Value {
  return typeof outcome !== "object" || outcome === null || outcome instanceof HostObject || Array.isArray(outcome);
}

export function* settle(outcome: Outcome): Steps<Value> {
  if (isSettled(outcome)) return outcome;
  return yield* outcome instanceof Promise ? wait(outcome) : outcome;
}

/** Runs to the end without waiting, as when a project is parsed. A promise is then an error at its call. */
export function runSync<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) {
    step.value.catch(() => undefined);
    step = steps.throw(fault("The database cannot be queried here", "Put the call inside `{% if execute %}`."));
  }
  return step.value;
}

/** Runs to the end, waiting for each promise in turn. */
export async function runAsync<T>(steps: Steps<T>): Promise<T> {
  let step = steps.next();
  while (!step.done) {
    step = await step.value.then(
      (result) => steps.next(result),
      (error: unknown) => steps.throw(error),
    );
  }
  return step.value;
}

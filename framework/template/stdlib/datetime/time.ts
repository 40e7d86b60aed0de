import { bindMethod, method, type Methods } from "../../values/native.ts";
import type { Value } from "../../values/value.ts";
import { CLOCK_FIELDS, CLOCK_METHODS, Moment, MOMENT_METHODS, readFields } from "./moment.ts";

const METHODS: Methods<PyTime> = {
  ...MOMENT_METHODS,
  ...CLOCK_METHODS,
  isoformat: method(["timespec?"], (time, timespec) => time.clockText(timespec)),
  replace: (time, call) => new PyTime(...readFields("replace", CLOCK_FIELDS, call, time)),
};

/** Its wall clock counts from midnight. */
export class PyTime extends Moment {
  readonly typeName = "time";
  protected readonly fieldNames = CLOCK_FIELDS;

  override getAttribute(name: string): Value | undefined {
    return bindMethod(METHODS, this, name) ?? super.getAttribute(name);
  }

  toText(): string {
    return this.clockText();
  }
}

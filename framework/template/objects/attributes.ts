import { Dict } from "../values/collections.ts";
import { native } from "../values/native.ts";
import { toDict } from "../values/sequence.ts";
import type { Value } from "../values/value.ts";

/** Data that dbt hands over as an object rather than a dict, so that templates call `to_dict()` on it. */
export class Attributes extends Dict {
  private readonly asDict: (() => Value) | undefined;

  constructor(fields: Value, asDict?: () => Value) {
    super(toDict(fields).entries());
    this.asDict = asDict;
  }

  override getAttribute(name: string): Value | undefined {
    if (name !== "to_dict") return undefined;
    return native(name, ["omit_none?"], () => this.asDict?.() ?? new Dict(this.entries()));
  }
}

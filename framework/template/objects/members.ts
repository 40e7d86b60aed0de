import { native, ownEntry } from "../values/native.ts";
import type { Value } from "../values/value.ts";

/** The attributes of a kind of object, each made when a template asks for it. */
export type Members<Owner> = Readonly<Record<string, (owner: Owner) => Value | undefined>>;

export function memberOf<Owner>(members: Members<Owner>, owner: Owner, name: string): Value | undefined {
  return ownEntry(members, name)?.(owner);
}

/** A method that takes no arguments. */
export function method<Owner>(name: string, body: (owner: Owner) => Value): (owner: Owner) => Value {
  return (owner) => native(name, [], () => body(owner));
}

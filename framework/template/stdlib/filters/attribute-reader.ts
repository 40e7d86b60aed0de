import { Undefined, type Value } from "../../values/value.ts";
import { lookUpItem } from "../attributes.ts";

/** Reads a filter's `attribute`, such as "config.tags.0", from each item. None reads the item itself. */
export function attributeReader(attribute: Value, fallback: Value = null): (item: Value) => Value {
  if (attribute === null) return (item) => item;
  const path =
    typeof attribute === "string"
      ? attribute.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) : part))
      : [attribute];
  return (item) =>
    path.reduce<Value>((owner, key) => {
      const value = lookUpItem(owner, key);
      return fallback !== null && value instanceof Undefined ? fallback : value;
    }, item);
}

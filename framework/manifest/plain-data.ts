import type { Dict } from "./project.ts";

/** Whether `value` is a mapping, rather than a list, a scalar or a template's own value. */
export function isDict(value: unknown): value is Dict {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** dbt takes one item wherever it takes a list. */
export function listOf<T>(value: T | readonly T[] | null | undefined): readonly T[] {
  if (value === null || value === undefined) return [];
  return Array.isArray(value) ? (value as readonly T[]) : [value as T];
}

/** What stands under a series of keys, if anything. */
export function valueAt(data: unknown, keys: readonly string[]): unknown {
  return keys.reduce((inner, key) => (isDict(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), data);
}

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, item: V): void {
  const group = groups.get(key);
  if (group === undefined) groups.set(key, [item]);
  else group.push(item);
}

/** Copies `data` with each scalar replaced. What stands under a key that `keeps` accepts is left as it is. */
export function mapLeaves(
  data: unknown,
  replace: (leaf: unknown, path: readonly PropertyKey[]) => unknown,
  keeps: (key: string, path: readonly PropertyKey[]) => boolean = () => false,
  path: readonly PropertyKey[] = [],
): unknown {
  if (Array.isArray(data)) return data.map((item, index) => mapLeaves(item, replace, keeps, [...path, index]));
  if (!isDict(data)) return replace(data, path);
  return Object.fromEntries(
    Object.entries(data).map(([key, item]) => [
      key,
      keeps(key, path) ? item : mapLeaves(item, replace, keeps, [...path, key]),
    ]),
  );
}

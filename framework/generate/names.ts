import { fitName } from "../database/publish/names.ts";

/** The words that Postgres, or the formatter, takes as a column's name only in quotes. */
const RESERVED = new Set(
  `all analyse analyze and any array as asc asymmetric authorization between binary both case cast check collate collation
  column concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze
  from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit
  localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references
  returning right select session_user similar some symmetric system_user table tablesample then to trailing true union
  unique user using variadic verbose when where window with`.split(/\s+/),
);

/** Lower-case words of letters and digits. `SHAPE.STArea()` has shape, st and area. */
export function wordsOf(text: string): string[] {
  const spaced = text
    .normalize("NFKD")
    .replace(/(?<=\p{Script=Latin})\p{M}+|(?<=\p{L})['’](?=\p{L})/gu, "")
    .normalize("NFC")
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ")
    .replaceAll("%", " pct ")
    .replaceAll("#", " num ");
  return spaced.toLowerCase().match(/\p{L}[\p{L}\p{M}0-9]*|[0-9][\p{L}\p{M}0-9]*/gu) ?? [];
}

/** A name in snake case that needs no quotes, however it was spelled. */
export function cleanName(text: string, fallback = "unnamed"): string {
  const name = wordsOf(text).join("_") || fallback;
  if (RESERVED.has(name)) return `${name}_`;
  return fitName(/^\d/.test(name) ? `n_${name}` : name);
}

/** Takes the first of `choices` that is free, or else the last with a number. */
export function claimName(taken: Set<string>, ...choices: readonly [string, ...string[]]): string {
  let name = choices.find((choice) => !taken.has(choice));
  for (let number = 2; name === undefined || taken.has(name); number++)
    name = fitName(choices.at(-1) ?? "", `_${number}`);
  taken.add(name);
  return name;
}

export function modelNameOf(sourceName: string, tableName: string): string {
  const part = (name: string): string => (/^\w+$/.test(name) ? name.toLowerCase() : wordsOf(name).join("_"));
  return fitName(`stg_${part(sourceName)}__${part(tableName)}`);
}

export function needsQuotes(name: string): boolean {
  return !/^[a-z_][a-z0-9_]*$/.test(name) || RESERVED.has(name);
}

// `for_each` makes several models of one file, so that each part of a large job is built and skipped by itself.
import { didYouMean } from "../../errors/suggest.ts";
import type { Problems } from "../problems.ts";
import type { Entry } from "../properties/entries.ts";
import type { Spec } from "../properties/shapes.ts";
import { patchOf, type Patch } from "./patches.ts";
import type { SourceTable } from "./sources.ts";
import type { Draft } from "./sql-node.ts";

export function nameWithItem(name: string, item: string | undefined): string {
  return item === undefined ? name : `${name}__${item}`;
}

/** One patch for each item of an entry's `for_each`. */
export function repeatPatch(entry: Entry<Spec<"models">>, tables: readonly SourceTable[], problems: Problems): Patch[] {
  const { for_each: wanted = [], versions } = entry.value;
  const location = entry.locate(["for_each"]);
  const enabled = tables.map(({ node }) => node).filter(({ config }) => config.enabled);
  const items = Array.isArray(wanted)
    ? wanted
    : enabled.filter(({ sourceName }) => sourceName === wanted.source).map(({ name }) => name);

  if (versions) problems.error("A model cannot have both for_each and versions.", location, "Remove one of them.");
  if (items.length === 0) {
    const sources = enabled.map(({ sourceName }) => sourceName);
    if (Array.isArray(wanted)) problems.error("for_each lists nothing.", location, "Name at least one item.");
    else
      problems.error(
        `No source '${wanted.source}' has an enabled table.`,
        location,
        didYouMean(wanted.source, sources),
      );
  }
  const unfit = items.find((item) => !/^\w+$/.test(item));
  if (unfit !== undefined)
    problems.error(`'${unfit}' cannot be part of a model's name.`, location, "Use letters, digits and underscores.");

  const base = patchOf(entry, problems);
  return items.map((item) => {
    const name = nameWithItem(base.name, item);
    return { ...base, name, stems: [name], repeat: { stem: base.name, item } };
  });
}

/** Puts the models that `for_each` asks for in the place of their file's one model. */
export function repeatDrafts(drafts: readonly Draft[], patches: readonly Patch[]): Draft[] {
  const repeating = patches.filter(({ repeat }) => repeat !== undefined);
  return drafts.flatMap((draft) => {
    const own = repeating.filter(({ repeat, origin }) => repeat?.stem === draft.name && origin.pkg === draft.pkg);
    if (own.length === 0) return draft;
    return own.map(({ name, repeat }) => ({
      ...draft,
      name,
      item: repeat?.item,
      uniqueId: `model.${draft.pkg.name}.${name}`,
      // The file's name stays in the path, so that it selects and configures all of its models.
      fqn: [...draft.fqn, name],
      path: `${name}.sql`,
    }));
  });
}

import { isDeepStrictEqual } from "node:util";
import { dump } from "js-yaml";
import { TsdbtError } from "../errors/error.ts";
import { parseYaml } from "../manifest/yaml.ts";
import { lineBreakOf } from "./generated-file.ts";

type Mapping = Record<string, unknown>;
type Path = readonly (string | number)[];

export interface TableDeclaration {
  readonly name: string;
  readonly extract: Readonly<Mapping>;
}

/**
 * The YAML text with one more source table, and its source if that is new. Lines are only added, so comments and
 * layout stay. The result is read back, and a layout that this does not understand is refused.
 */
export function addTable(text: string, file: string, sourceName: string, table: TableDeclaration): string {
  const before = (parseYaml(text, file).value ?? {}) as Mapping;
  const sources = (before.sources ?? []) as Mapping[];
  const index = sources.findIndex((source) => source.name === sourceName);
  const [parent, key, item]: [Path, string, object] =
    index < 0
      ? [[], "sources", { name: sourceName, schema: "raw", tables: [table] }]
      : [["sources", index], "tables", table];

  const { edited, isFirst } = insertItem(text, file, parent, key, item);
  const owner = sources[index] ?? before;
  const items = (owner[key] ?? []) as unknown[];
  owner[key] = isFirst ? [item, ...items] : [...items, item];
  if (readsAs(edited, file, before)) return edited;
  throw new TsdbtError("project", `The table cannot be added to \`${key}\` as this file is laid out.`, {
    location: parseYaml(text, file).locate([...parent, key], "key"),
    details: blockLines([item], 0),
    hint: `Add the lines above to \`${key}\` by hand, and run the command again.`,
  });
}

function readsAs(text: string, file: string, expected: unknown): boolean {
  try {
    const plain = (value: unknown): string => dump(value, { noRefs: true, sortKeys: true, skipInvalid: true });
    return isDeepStrictEqual(plain(parseYaml(text, file).value), plain(expected));
  } catch (error) {
    if (error instanceof TsdbtError) return false;
    throw error;
  }
}

function blockLines(value: unknown, indent: number): string[] {
  const lines = dump(value, { lineWidth: -1 }).trimEnd().split("\n");
  return lines.map((line) => " ".repeat(indent) + line);
}

function flowText(value: unknown): string {
  return dump(value, { lineWidth: -1, flowLevel: 0 }).trimEnd();
}

const indentOf = (line: string): number => line.search(/\S/);
const isContent = (line: string): boolean => /^\s*[^\s#]/.test(line);

function insertItem(
  text: string,
  file: string,
  parent: Path,
  key: string,
  item: object,
): { readonly edited: string; readonly isFirst?: boolean } {
  const { value, locate } = parseYaml(text, file);
  const lineBreak = lineBreakOf(text);
  const lines = text.split(/(?<=\n)/);
  const positionOf = (path: Path, part?: "key"): [row: number, column: number] => {
    const { line = 1, column = 1 } = locate(path, part);
    return [line - 1, column - 1];
  };
  const insertAt = ([row, column]: [number, number], addition: string): string => {
    const line = lines[row] ?? "";
    return lines.with(row, line.slice(0, column + 1) + addition + line.slice(column + 1)).join("");
  };
  const insertLines = (row: number, added: readonly string[]): string => {
    const head = lines.slice(0, row).join("");
    const gap = head === "" || head.endsWith("\n") ? "" : lineBreak;
    return head + gap + added.map((line) => line + lineBreak).join("") + lines.slice(row).join("");
  };
  const opensAt = ([row, column]: [number, number], bracket: string): boolean => lines[row]?.[column] === bracket;

  const owner = parent.reduce<unknown>((node, step) => (node as Mapping)[step], value) as Mapping | null;
  const ownerAt = positionOf(parent);
  if (!owner || !(key in owner)) {
    if (opensAt(ownerAt, "{")) return { edited: insertAt(ownerAt, ` ${key}: ${flowText([item])},`) };
    if (parent.length === 0) return { edited: insertLines(lines.length, ["", ...blockLines({ [key]: [item] }, 0)]) };
    const [row, column] = ownerAt;
    return { edited: insertLines(endOfBlock(lines, row, column - 1), blockLines({ [key]: [item] }, column)) };
  }

  const [row, column] = positionOf([...parent, key], "key");
  const listAt: [number, number] = [
    row,
    column + (/^[^:]*:\s*/.exec(lines[row]?.slice(column) ?? "")?.[0].length ?? 0),
  ];
  const isEmpty = ((owner[key] ?? []) as unknown[]).length === 0;
  if (isEmpty && !opensAt(ownerAt, "{")) {
    lines[row] = (lines[row] ?? "").replace(/:[ \t]*(\[\s*\]|null|~)/, ":");
  } else if (opensAt(listAt, "[")) {
    return { edited: insertAt(listAt, flowText(item) + (isEmpty ? "" : ", ")), isFirst: true };
  }
  const firstItem = isEmpty ? undefined : lines.slice(row + 1).find(isContent);
  const indent = firstItem === undefined ? column + 2 : indentOf(firstItem);
  return { edited: insertLines(endOfBlock(lines, row, column), blockLines([item], indent)) };
}

/** The row after the last that belongs to the key at `row` and `column`, comments indented beneath it included. */
function endOfBlock(lines: readonly string[], row: number, column: number): number {
  let end = row + 1;
  for (const [offset, line] of lines.slice(row + 1).entries()) {
    // A list's dashes may stand directly under its key.
    const isInside = indentOf(line) > column || (indentOf(line) === column && /^\s*-\s/.test(line));
    if (isInside) end = row + offset + 2;
    else if (isContent(line)) break;
  }
  return end;
}

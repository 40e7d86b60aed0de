import { quoteIdentifier } from "../database/quote.ts";
import { needsQuotes } from "./names.ts";

// Generated files are templates, where a publisher's brace could open a Jinja tag. Nothing quoted here holds one.

/** A column in SQL, in quotes only where it needs them. */
export function identifier(name: string): string {
  if (!needsQuotes(name)) return name;
  if (!/[{\p{Cc}]/u.test(name)) return quoteIdentifier(name);
  return `U&${quoteIdentifier(name.replace(/[{\\\p{Cc}]/gu, (character) => `\\${hexOf(character)}`))}`;
}

/** A string in SQL that holds no brace and no line break. */
export function literal(text: string): string {
  const quoted = `'${text.replaceAll("\0", "").replaceAll("'", "''")}'`;
  const escaped = quoted.replace(/[{\\\p{Cc}]/gu, (character) => `\\u${hexOf(character)}`);
  return escaped === quoted ? quoted : `E${escaped}`;
}

/** A YAML value that renders as `text`: each brace that matters is an expression that prints one. */
export function asTemplateText(text: string): string {
  return text.replace(/\{(?=[{%#])/g, "{{ '{' }}");
}

function hexOf(character: string): string {
  return character.charCodeAt(0).toString(16).padStart(4, "0");
}

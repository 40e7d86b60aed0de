import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { inspect } from "node:util";
import { codeFrameColumns } from "@babel/code-frame";
import { TsdbtError, type SourceLocation } from "../../errors/error.ts";
import { plainText, type Paint } from "./plain-text.ts";
import type { Run } from "./reporter.ts";

const MAX_FRAME_WIDTH = 160;

function codeFrame({ file, line, column }: SourceLocation, run: Run): string[] {
  if (line === undefined) return [];
  let source: string;
  try {
    source = new TextDecoder().decode(readFileSync(resolve(run.projectDir(), file)));
  } catch {
    // Inline SQL and downloads have a place but no file.
    return [];
  }
  const lines = source.replace(/\r?\n$/, "").split(/\r\n|\r|\n/, line + 1);
  if (line > lines.length) return [];
  // A very long line is shown around the caret.
  const skipped = column !== undefined && column > MAX_FRAME_WIDTH ? column - MAX_FRAME_WIDTH / 2 : 0;
  const shown = lines.map((text, index) => {
    // Profiles and manifests may spell out passwords that the run never got far enough to learn.
    if (index < line - 3) return "";
    const hidden = text.replace(/(\b(?:pass|password|\w*token|\w*secret)["']?\s*:\s+)(?!["']?\{\{)\S.*/i, "$1*****");
    return plainText(hidden.replace(/(:\/\/[^\s:/@]*:)\S+@/, "$1*****@"), run.secrets).slice(
      skipped,
      skipped + MAX_FRAME_WIDTH,
    );
  });
  const start = { line, column: column && column - skipped };
  return codeFrameColumns(shown.join("\n"), { start }, { linesAbove: 2, linesBelow: 1 }).split("\n");
}

/** An error as lines: its cause, its place with the text there, details, and what to try. */
export function formatError(error: unknown, heading: "Error" | "Warning", run: Run, paint: Paint): string[] {
  const plain = (text: string): string => plainText(text, run.secrets);
  const title = paint(heading === "Error" ? "red" : "yellow", `${heading}:`);
  if (!(error instanceof TsdbtError)) {
    // A full disk or a missing permission is the system's refusal, and no bug.
    if (error instanceof Error && "syscall" in error) return [`${title} ${plain(error.message)}`];
    const trace = error instanceof Error ? (error.stack ?? error.message) : inspect(error);
    return [`${title} tsdbt met a bug of its own. Please report it with this trace.`, ...plain(trace).split("\n")];
  }
  const { location, hint } = error;
  const [first, ...body] = plain(error.message).split("\n");
  if (location) {
    const place = [location.file, location.line, location.line && location.column].filter(Boolean).join(":");
    body.push(`at ${paint("cyan", plain(place))}`, ...(heading === "Error" ? codeFrame(location, run) : []));
  }
  body.push(...error.details.flatMap((detail) => plain(detail).split("\n")));
  if (hint !== undefined) body.push(...`${paint("bold", "Hint:")} ${plain(hint)}`.split("\n"));
  return [`${title} ${first}`, ...body.map((line) => `  ${line}`)];
}

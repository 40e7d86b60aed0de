import { withoutDraftName } from "../../database/publish/names.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import type { Verdict } from "../result.ts";

/** Postgres's errors name the draft, which is gone by the time that anyone reads them. */
export function withFinalNames(node: RelationNode, verdict: Verdict): Verdict {
  const { error } = verdict;
  if (error === undefined) return verdict;
  const rename = (text: string): string => withoutDraftName(text, storedRelation(node.relation));
  return {
    ...verdict,
    message: rename(verdict.message),
    error: new TsdbtError(error.code, rename(error.message), {
      location: error.location,
      hint: error.hint && rename(error.hint),
      details: error.details.map(rename),
      cause: error,
    }),
  };
}

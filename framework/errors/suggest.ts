import { distance } from "fastest-levenshtein";

/** The candidate that `typed` is most likely a slip for, if any is close. */
export function nearestName(typed: string, candidates: Iterable<string>): string | undefined {
  const wanted = typed.toLowerCase();
  let nearest: string | undefined;
  let fewestEdits = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < fewestEdits) {
      nearest = candidate;
      fewestEdits = edits;
    }
  }
  return nearest;
}

/** A hint naming the nearest candidate, if any is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string | undefined {
  const nearest = nearestName(typed, candidates);
  return nearest === undefined ? undefined : `Did you mean '${nearest}'?`;
}

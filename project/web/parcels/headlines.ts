import type { Card } from "../shared/cards.ts";
import { formatCount, formatShare, MISSING, shareOf, sumOf } from "../shared/format.ts";
import type { County } from "./data.ts";

type Count = { [Key in keyof County]: County[Key] extends number ? Key : never }[keyof County];

function staleness(counties: readonly County[]): Card {
  const label = "State is behind by";
  const days = counties.flatMap((county) => county.stale_days ?? []);
  if (days.length === 0) return { label, value: MISSING, note: "a publisher gives no date" };
  const ends = new Set([Math.min(...days), Math.max(...days)].map(formatCount));
  const value = `${[...ends].join(days.some((it) => it < 0) ? " to " : "–")} days`;
  return { label, value, note: "by the publishers' dates" };
}

export function headlinesOf(counties: readonly County[]): Card[] {
  const total = (name: Count): number => sumOf(counties, (county) => county[name]);
  const count = (name: Count): string => formatCount(total(name));
  const statesOnly = total("theirs_only") + total("theirs_unidentified");
  const oneSided = total("ours_only") + statesOnly;
  const reconciled = total("parcels_in_both") + oneSided;
  return [
    {
      label: "Records published",
      value: count("published_records"),
      note: `${count("quarantined_rows")} rows quarantined`,
    },
    {
      label: "Agreement",
      value: formatShare(shareOf(total("both_match"), reconciled)),
      note: `${count("both_match")} of ${formatCount(reconciled)} match`,
    },
    { label: "Differ, unexplained", value: count("both_differ"), note: "case and drift aside" },
    {
      label: "On one side only",
      value: formatCount(oneSided),
      note: `${count("ours_only")} county, ${formatCount(statesOnly)} state`,
    },
    { label: "Encroachments", value: count("encroachments"), note: "reported, never repaired" },
    staleness(counties),
  ];
}

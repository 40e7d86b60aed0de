/** One measured line of the report. */
export interface Figure {
  readonly job: string;
  readonly seconds: number;
  readonly peakMb?: number;
  /** Others doing the same job on the same machine. `goal` is how many times as fast tsdbt means to be. */
  readonly peers?: readonly { readonly name: string; readonly seconds: number | undefined; readonly goal?: number }[];
  readonly maxSeconds?: number;
  readonly maxMb?: number;
  readonly note?: string;
}

function formatSeconds(seconds: number): string {
  return `${seconds.toPrecision(3)} s`;
}

function verdict(goal: string, met: boolean): string {
  return ` (goal ${goal}: ${met ? "met" : "MISSED"})`;
}

export function formatFigure({ job, seconds, peakMb, peers = [], maxSeconds, maxMb, note }: Figure): string {
  const memory =
    peakMb === undefined ? [] : [`${Math.round(peakMb)} MB${maxMb ? verdict(`${maxMb} MB`, peakMb <= maxMb) : ""}`];
  const own = [
    formatSeconds(seconds) + (maxSeconds ? verdict(formatSeconds(maxSeconds), seconds <= maxSeconds) : ""),
    ...memory,
  ];
  const others = peers.map(({ name, seconds: theirs, goal }) => {
    if (theirs === undefined) return `${name}: not run`;
    const ratio = theirs / seconds;
    return `${name}: ${formatSeconds(theirs)}, ${ratio.toPrecision(3)}x${goal ? verdict(`${goal}x`, ratio >= goal) : ""}`;
  });
  return [`${job}\n  tsdbt: ${own.join(", ")}`, ...others, ...(note ? [note] : [])].join("\n  ");
}

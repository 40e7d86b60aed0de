import { MISSING } from "../shared/format.ts";

type Figure = number | null | undefined;

const formatter =
  (options: Intl.NumberFormatOptions) =>
  (figure: Figure): string =>
    figure?.toLocaleString("en-US", options) ?? MISSING;

const DOLLARS = { style: "currency", currency: "USD" } as const;

export const formatDollars = formatter({ ...DOLLARS, maximumFractionDigits: 0 });
/** An estimate is not good to the dollar. */
export const formatEstimate = formatter({ ...DOLLARS, maximumSignificantDigits: 3 });
export const formatShortDollars = formatter({ ...DOLLARS, notation: "compact", maximumSignificantDigits: 3 });
export const formatChange = formatter({ style: "percent", signDisplay: "exceptZero" });

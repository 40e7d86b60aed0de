export type DateStyle = "date" | "time" | "datetime";

const DAY_MS = 86_400_000;
const EPOCH_1900 = Date.UTC(1899, 11, 30);
const EPOCH_1904 = Date.UTC(1904, 0, 1);
/** Excel counts a 29 February 1900, which never was. */
const FALSE_LEAP_DAY = 60;
const LAST_DAY = 2_957_003;

/** What a number format shows, if it is a date or a time. The ids are the built-in ones of ECMA-376, 18.8.30. */
export function dateStyleOf(id: number, code: string | undefined): DateStyle | undefined {
  if (code === undefined) {
    if (id === 22) return "datetime";
    if ((id >= 18 && id <= 21) || id === 32 || id === 33 || (id >= 45 && id <= 47)) return "time";
    return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "date" : undefined;
  }
  const letters = code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]/gi, "");
  const hasTime = /[hs]/i.test(letters);
  if (/[yd]/i.test(letters) || (/m/i.test(letters) && !hasTime)) return hasTime ? "datetime" : "date";
  return hasTime ? "time" : undefined;
}

/** A serial number in ISO form. A part that the format hides is kept unless it is zero. */
export function dateText(serial: number, style: DateStyle, isFrom1904: boolean): string | undefined {
  if (!(serial >= 0 && serial <= LAST_DAY)) return undefined;
  const ms = Math.round(serial * DAY_MS);
  const epoch = isFrom1904 ? EPOCH_1904 : EPOCH_1900 + (serial < FALSE_LEAP_DAY ? DAY_MS : 0);
  const [date = "", time = ""] = new Date(epoch + ms)
    .toISOString()
    .replace(/(\.000)?Z$/, "")
    .split("T");
  if (style === "time") return String(Math.floor(ms / 3_600_000)).padStart(2, "0") + time.slice(2);
  return style === "date" && ms % DAY_MS === 0 ? date : `${date} ${time}`;
}

import { absolute } from "../../values/decimal.ts";
import { fault } from "../../values/fault.ts";
import { HostObject, typeNameOf, type Value, wrongType } from "../../values/value.ts";
import { DAY, fieldsOf, floorTo, padded, SECOND, wallOf } from "./calendar.ts";
import { TimeDelta } from "./timedelta.ts";

const MINUTE = 60n * SECOND;

/** Standard and daylight abbreviations, by the start of the zone's English name. Intl knows few of them in any one locale. */
const ABBREVIATIONS: readonly (readonly [RegExp, string, string?])[] = [
  [/^Alaska/, "AKST", "AKDT"],
  [/^Atlantic/, "AST", "ADT"],
  [/^Australian Central (?!Western)/, "ACST", "ACDT"],
  [/^Australian Eastern/, "AEST", "AEDT"],
  [/^Australian Western/, "AWST", "AWDT"],
  [/^(?:Greenwich|British)/, "GMT", "BST"],
  [/^Central Africa/, "CAT"],
  [/^Central European/, "CET", "CEST"],
  [/^(?:Central [SD]|China|Taipei|Taiwan|Cuba)/, "CST", "CDT"],
  [/^Coordinated/, "UTC"],
  [/^East Africa/, "EAT"],
  [/^Eastern European/, "EET", "EEST"],
  [/^Eastern [SD]/, "EST", "EDT"],
  [/^Hawaii/, "HST", "HDT"],
  [/^Hong Kong/, "HKT", "HKST"],
  [/^Irish/, "IST", "IST"],
  [/^(?:India |Israel)/, "IST", "IDT"],
  [/^Japan/, "JST", "JDT"],
  [/^Korea/, "KST", "KDT"],
  [/^Moscow/, "MSK", "MSD"],
  [/^(?:Mountain|Mexican Pacific|Yukon)/, "MST", "MDT"],
  [/^New Zealand/, "NZST", "NZDT"],
  [/^Newfoundland/, "NST", "NDT"],
  [/^(?:Pacific|Philippine)/, "PST", "PDT"],
  [/^Pakistan/, "PKT", "PKST"],
  [/^South Africa/, "SAST"],
  [/^West Africa/, "WAT"],
  [/^Western European/, "WET", "WEST"],
  [/^Western Indonesia/, "WIB"],
];

export function offsetText(offset: bigint, separator: string): string {
  const { hour, minute, second } = fieldsOf(absolute(offset));
  return (
    (offset < 0n ? "-" : "+") + [hour, minute, ...(second ? [second] : [])].map((part) => padded(part)).join(separator)
  );
}

/** As in pytz, a zone object stands for one offset, and `at` gives the zone's offset of another moment. */
export class TimeZone extends HostObject {
  static readonly UTC = new TimeZone(0n, "UTC");

  readonly typeName = "tzinfo";
  /** Microseconds ahead of UTC. */
  readonly offset: bigint;
  /** The IANA name, if it has one. */
  readonly name: string | undefined;

  constructor(offset: bigint, name?: string) {
    super();
    if (absolute(offset) >= DAY) throw fault("An offset from UTC must be under 24 hours");
    this.offset = offset;
    this.name = name;
  }

  at(_instant: bigint): TimeZone {
    return this;
  }

  /** How much of the offset is daylight saving. */
  get saving(): bigint {
    return 0n;
  }

  get abbreviation(): string {
    return this.name ?? `UTC${this.offset === 0n ? "" : offsetText(this.offset, ":")}`;
  }

  override getAttribute(name: string): Value | undefined {
    return name === "zone" ? (this.name ?? null) : undefined;
  }

  override toText(): string {
    return this.name ?? this.abbreviation;
  }

  override toRepr(): string {
    if (this.name) return `<${this.name}>`;
    return this.offset === 0n ? "datetime.timezone.utc" : `datetime.timezone(${new TimeDelta(this.offset).toRepr()})`;
  }

  override equals(other: Value): boolean {
    return other instanceof TimeZone && other.offset === this.offset && other.name === this.name;
  }
}

const formats = new Map<string, Intl.DateTimeFormat>();

function describe(timeZone: string, timeZoneName: "long" | "longOffset", instant: bigint): string {
  const key = `${timeZoneName} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName });
  formats.set(key, format);
  return format.formatToParts(Number(instant / 1000n)).find(({ type }) => type === "timeZoneName")?.value ?? "";
}

/** In whole minutes, as pytz has them. */
function offsetAt(name: string, instant: bigint): bigint {
  const [, sign, ...parts] = /([+-])(\d+):(\d+)(?::(\d+))?/.exec(describe(name, "longOffset", instant)) ?? [];
  const [hour = 0, minute = 0, second = 0] = parts.map((part) => Number(part ?? 0));
  const exact = wallOf({ hour, minute, second });
  return floorTo((sign === "-" ? -exact : exact) + MINUTE / 2n, MINUTE);
}

const BEFORE_TIME_ZONES = wallOf({ year: 1800 });

export class RegionalZone extends TimeZone {
  declare readonly name: string;
  private readonly instant: bigint;

  /** Without an instant it has the region's oldest offset, which is why pytz's users call `localize`. */
  constructor(name: string, instant = BEFORE_TIME_ZONES) {
    super(offsetAt(name, instant), name);
    this.instant = instant;
  }

  override at(instant: bigint): TimeZone {
    return new RegionalZone(this.name, instant);
  }

  override get saving(): bigint {
    if (!/Daylight|Summer|Irish/.test(describe(this.name, "long", this.instant))) return 0n;
    return 60n * MINUTE;
  }

  override get abbreviation(): string {
    if (this.offset === 0n && this.name.includes("GMT")) return "GMT";
    const description = describe(this.name, "long", this.instant);
    const [, standard, daylight = standard] = ABBREVIATIONS.find(([pattern]) => pattern.test(description)) ?? [];
    const known = this.saving === 0n ? standard : daylight;
    if (known) return known;
    const isMeanTime = this.instant === BEFORE_TIME_ZONES && this.offset !== offsetAt(this.name, 0n);
    return isMeanTime ? "LMT" : offsetText(this.offset, "").replace(/00$/, "");
  }

  override toRepr(): string {
    const offset = `${this.offset < 0n ? "" : "+"}${new TimeDelta(this.offset).toText()}`;
    return `<DstTzInfo '${this.name}' ${this.abbreviation}${offset} ${this.saving === 0n ? "STD" : "DST"}>`;
  }
}

/** The machine's own zone. */
export function localZone(): TimeZone {
  return new RegionalZone(Intl.DateTimeFormat().resolvedOptions().timeZone);
}

/** The zone's offsets that a wall clock reading may have: one, or two when the clocks changed across it. */
export function readingsOf(zone: TimeZone, wall: bigint): { zones: TimeZone[]; isSkipped: boolean } {
  const [before, after] = [zone.at(wall - DAY), zone.at(wall + DAY)];
  if (before.offset === after.offset) return { zones: [before], isSkipped: false };
  const valid = [before, after].filter(({ offset }) => zone.at(wall - offset).offset === offset);
  return { zones: valid.length === 0 ? [before, after] : valid, isSkipped: valid.length === 0 };
}

export function expectZone(value: Value): TimeZone | null {
  if (value === null || value instanceof TimeZone) return value;
  throw wrongType(
    value,
    `tzinfo must be None or a time zone, not ${typeNameOf(value)}`,
    "Use modules.pytz.timezone(name).",
  );
}

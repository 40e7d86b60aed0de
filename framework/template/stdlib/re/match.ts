import { Dict } from "../../values/collections.ts";
import { fault } from "../../values/fault.ts";
import { bindMethod, expectText, method, type Methods } from "../../values/native.ts";
import { lengthOf } from "../../values/sequence.ts";
import { CHARACTER_ESCAPES, toRepr } from "../../values/text.ts";
import { HostObject, Tuple, type Value } from "../../values/value.ts";

const TEMPLATE_ESCAPE = /\\(?:g<(\w+)>|(0[0-7]{0,2}|[0-7]{3})|(\d\d?)|(.?))/gs;

const METHODS: Methods<Match> = {
  end: method(["group?"], (match, group = 0) => match.span(group)[1]),
  expand: method(["template"], (match, template) => match.expand(expectText(template, "template"))),
  group: (match, { args }) =>
    args.length > 1 ? new Tuple(args.map((group) => match.group(group))) : match.group(args[0] ?? 0),
  groupdict: method(
    ["default?"],
    (match, fallback = null) =>
      new Dict(Array.from(match.groupNames.keys(), (name) => [name, match.group(name) ?? fallback])),
  ),
  groups: method(["default?"], (match, fallback = null) => new Tuple(match.groups(fallback))),
  span: method(["group?"], (match, group = 0) => new Tuple(match.span(group))),
  start: method(["group?"], (match, group = 0) => match.span(group)[0]),
};

export class Match extends HostObject {
  readonly typeName = "re.Match";
  readonly found: RegExpExecArray;
  readonly groupNames: ReadonlyMap<string, number>;

  constructor(found: RegExpExecArray, groupNames: ReadonlyMap<string, number>) {
    super();
    this.found = found;
    this.groupNames = groupNames;
  }

  private find(group: Value): number | undefined {
    const index = typeof group === "string" ? this.groupNames.get(group) : group;
    return typeof index === "number" && index >= 0 && index < this.found.length ? index : undefined;
  }

  private indexOf(group: Value): number {
    const index = this.find(group);
    if (index === undefined) throw fault(`The pattern has no group ${toRepr(group)}`);
    return index;
  }

  override getItem(group: Value): Value | undefined {
    return this.find(group) === undefined ? undefined : this.group(group);
  }

  group(group: Value): string | null {
    return this.found[this.indexOf(group)] ?? null;
  }

  groups(fallback: Value): Value[] {
    return this.found.slice(1).map((text: string | undefined) => text ?? fallback);
  }

  span(group: Value): [number, number] {
    const [start, end] = this.found.indices?.[this.indexOf(group)] ?? [];
    const inCodePoints = (offset: number | undefined): number =>
      offset === undefined ? -1 : lengthOf(this.found.input.slice(0, offset));
    return [inCodePoints(start), inCodePoints(end)];
  }

  /** Fills in a replacement's `\1` and `\g<name>`. */
  expand(template: string): string {
    return template.replace(
      TEMPLATE_ESCAPE,
      (escape, name?: string, octal?: string, number?: string, other: string = "") => {
        const group = name ?? number;
        if (group !== undefined) return this.group(/^\d+$/.test(group) ? Number(group) : group) ?? "";
        if (octal) return String.fromCharCode(Number(`0o${octal}`));
        const named = CHARACTER_ESCAPES[other];
        if (named === undefined && /^[a-z]?$/i.test(other)) throw fault(`bad escape ${escape} in a replacement`);
        return named ?? escape;
      },
    );
  }

  /** The group that closed last. */
  private lastIndex(): number | null {
    let last: number | null = null;
    for (let group = 1; group < this.found.length; group++) {
      if (this.span(group)[1] > (last === null ? -1 : this.span(last)[1])) last = group;
    }
    return last;
  }

  override getAttribute(name: string): Value | undefined {
    if (name === "string") return this.found.input;
    if (name === "lastindex") return this.lastIndex();
    if (name === "lastgroup") return [...this.groupNames].find(([, index]) => index === this.lastIndex())?.[0] ?? null;
    return bindMethod(METHODS, this, name);
  }

  override toRepr(): string {
    return `<re.Match object; span=(${this.span(0).join(", ")}), match=${toRepr(this.found[0]).slice(0, 50)}>`;
  }
}

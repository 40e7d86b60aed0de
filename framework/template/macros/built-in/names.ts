import { defaultAlias, defaultSchemaName } from "../../../manifest/parse/relation.ts";
import { contextOf } from "../../context/context.ts";
import { entriesOf, isAbsent, isSet, optionalText } from "../../objects/arguments.ts";
import { toText } from "../../values/text.ts";
import { type BuiltInMacros, dispatched, plain } from "./define.ts";

/** The default naming rules, for a project's own `generate_*_name` to fall back on. */
export const NAME_MACROS: BuiltInMacros = {
  generate_schema_name: dispatched(["custom_schema_name?", "node?"], ([custom], call) =>
    defaultSchemaName(contextOf(call).settings, optionalText(custom)?.trim() ?? null),
  ),
  generate_schema_name_for_env: plain(["custom_schema_name", "node?"], ([custom], call) => {
    const { target } = contextOf(call).settings;
    return target.name === "prod" && !isAbsent(custom) ? toText(custom).trim() : target.schema;
  }),
  generate_database_name: dispatched(["custom_database_name?", "node?"], ([custom], call) =>
    isAbsent(custom) ? contextOf(call).settings.target.database : toText(custom),
  ),
  generate_alias_name: dispatched(["custom_alias_name?", "node?"], ([custom, node]) => {
    if (isSet(custom)) return toText(custom).trim();
    const { name = "", version } = Object.fromEntries(entriesOf(node));
    return defaultAlias(toText(name), optionalText(version) ?? undefined);
  }),
};

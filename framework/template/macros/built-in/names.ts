import { contextOf } from "../../context/context.ts";
import { entriesOf, isAbsent, isSet } from "../../objects/arguments.ts";
import { toText } from "../../values/text.ts";
import { type BuiltInMacros, dispatched, plain, print } from "./define.ts";

/** The default naming rules, for a project's own `generate_*_name` to fall back on. */
export const NAME_MACROS: BuiltInMacros = {
  generate_schema_name: dispatched(["custom_schema_name?", "node?"], ([custom], call) => {
    const { format, target } = contextOf(call).settings;
    if (isAbsent(custom)) return target.schema;
    return (format === "manifest.yml" ? target.schemaPrefix : `${target.schema}_`) + toText(custom).trim();
  }),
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
    return isSet(version) ? print`${name}_v${toText(version).replaceAll(".", "_")}` : name;
  }),
};

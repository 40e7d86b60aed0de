import type { TemplateParser } from "../../template/parse/types.ts";
import type { ConfigTrees } from "../config/tree.ts";
import type { Workspace } from "../settings/workspace.ts";

/** What the readers of each kind of node share. */
export interface Parsing extends Workspace {
  readonly trees: ConfigTrees;
  readonly templates: TemplateParser;
}

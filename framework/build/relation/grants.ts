import type { Surveyed } from "../../database/publish/survey.ts";
import { quoteRelation, type RelationName } from "../../database/quote.ts";
import type { RelationConfig } from "../../manifest/node-config.ts";

type Grants = RelationConfig["grants"];

export function privilegesOf(grants: Grants): string[] {
  return Object.keys(grants).map((privilege) => privilege.toLowerCase());
}

/** As in dbt, a grantee is SQL: a name that needs quotes comes with them. */
export function planConfiguredGrants(relation: RelationName, grants: Grants): string[] {
  return Object.entries(grants)
    .filter(([, grantees]) => grantees.length > 0)
    .map(([privilege, grantees]) => `grant ${privilege} on ${quoteRelation(relation)} to ${grantees.join(", ")}`);
}

/** Takes back the privileges that the config controls, or did until now, so that only its own list holds afterwards. */
export function planRevokes(relation: Surveyed, isManaged: (privilege: string) => boolean): string[] {
  return relation.grants
    .filter(({ column, privilege }) => column === null && isManaged(privilege))
    .map(({ privilege, grantee }) => `revoke ${privilege} on ${quoteRelation(relation)} from ${grantee}`);
}

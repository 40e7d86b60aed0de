import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "../quote.ts";
import type { Grant, Surveyed } from "./survey.ts";

function hasColumn(relation: Surveyed, name: string): boolean {
  return relation.columns.some((column) => column.name === name);
}

function describeGrant({ privilege, column }: Grant): string {
  return column === null ? privilege : `${privilege} (${quoteIdentifier(column)})`;
}

/** Gives `to` the grants of `from`, as far as their columns still exist. */
export function planGrants(from: Surveyed, to: Surveyed, keepsPrivilege?: (privilege: string) => boolean): string[] {
  return from.grants
    .filter(
      (grant) => (grant.column === null || hasColumn(to, grant.column)) && keepsPrivilege?.(grant.privilege) !== false,
    )
    .map(
      (grant) =>
        `grant ${describeGrant(grant)} on ${quoteRelation(to)} to ${grant.grantee}${grant.grantable ? " with grant option" : ""}`,
    );
}

/** Takes away what default privileges gave a copy, which its original never had. */
export function planRevokeAll(relation: Surveyed): string[] {
  const grantees = new Set(relation.grants.map((grant) => grant.grantee));
  return [...grantees].map((grantee) => `revoke all on ${quoteRelation(relation)} from ${grantee}`);
}

export function planOwner(from: Surveyed, to: Surveyed): string[] {
  return from.owner === to.owner ? [] : [`alter table ${quoteRelation(to)} owner to ${from.owner}`];
}

/** Comments for the relation called `name`: those of `preferred`, and where it has none, those of `fallback`. */
export function planComments(name: RelationName, preferred: Surveyed, fallback: Surveyed): string[] {
  const relation = quoteRelation(name);
  const own = preferred.comment ?? fallback.comment;
  const onColumns = preferred.columns.flatMap((column) => {
    const comment = column.comment ?? fallback.columns.find((old) => old.name === column.name)?.comment ?? null;
    return comment === null
      ? []
      : [`comment on column ${relation}.${quoteIdentifier(column.name)} is ${quoteLiteral(comment)}`];
  });
  return own === null ? onColumns : [`comment on ${preferred.kind} ${relation} is ${quoteLiteral(own)}`, ...onColumns];
}

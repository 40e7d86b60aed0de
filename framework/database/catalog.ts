import { TsdbtError } from "../errors/error.ts";
import type { Connection } from "./connection.ts";
import { QueryError } from "./query-error.ts";
import { quoteIdentifier, quoteLiteral, quoteRelation, type RelationName } from "./quote.ts";

export interface CatalogColumn {
  readonly name: string;
  /** As written in DDL: `geometry(Point,4326)`, `numeric(10,2)`, `text[]`. */
  readonly type: string;
  /** The catalog's name for the bare type: `geometry`, `numeric`, `_text`. */
  readonly typeName: string;
  readonly typeOid: number;
  readonly notNull: boolean;
}

const INSUFFICIENT_PRIVILEGE = "42501";

/** A relation's columns in order, or none if it does not exist. Temporary tables are in schema `pg_temp`. */
export async function readColumns(connection: Connection, relation: RelationName): Promise<CatalogColumn[]> {
  const { rows } = await connection.query<CatalogColumn>(
    `select attname as name, format_type(atttypid, atttypmod) as type, atttypid as "typeOid", attnotnull as "notNull",
       (select typname from pg_catalog.pg_type where oid = atttypid) as "typeName"
     from pg_catalog.pg_attribute
     where attrelid = to_regclass($1) and attnum > 0 and not attisdropped
     order by attnum`,
    [quoteRelation(relation)],
  );
  return rows;
}

/** `if not exists` is not enough: it needs the right to create, and fails when another session is creating the same. */
async function createUnless(connection: Connection, existing: string, create: string): Promise<void> {
  const body = `begin if not exists (${existing}) then ${create}; end if;
    exception when unique_violation or duplicate_schema or duplicate_object then null; end`;
  await connection.execute(`do ${quoteLiteral(body)}`);
}

export async function ensureSchema(connection: Connection, schema: string): Promise<void> {
  const create = `create schema ${quoteIdentifier(schema)}`;
  const existing = `select from pg_catalog.pg_namespace where nspname = ${quoteLiteral(schema)}::name`;
  await createUnless(connection, existing, create).catch((cause: unknown) => {
    if (!(cause instanceof QueryError) || cause.sqlState !== INSUFFICIENT_PRIVILEGE) throw cause;
    throw new TsdbtError("database", `Schema ${schema} does not exist, and this role may not create it.`, {
      hint: `Ask an administrator to run: ${create} authorization <your role>;`,
      cause,
    });
  });
}

export async function ensurePostgis(connection: Connection): Promise<void> {
  // In `public` it is out of reach of whoever drops a target's schema.
  const create = `if 'public' = any (current_schemas(false)) then create extension postgis schema public;
    else create extension postgis; end if`;
  const existing = "select from pg_catalog.pg_extension where extname = 'postgis'";
  await createUnless(connection, existing, create).catch((cause: unknown) => {
    if (!(cause instanceof QueryError)) throw cause;
    if (cause.sqlState === INSUFFICIENT_PRIVILEGE) {
      throw new TsdbtError("database", "This project needs PostGIS, and this role may not enable it.", {
        hint: "Ask an administrator to run this in the same database: create extension postgis;",
        cause,
      });
    }
    if (cause.sqlState !== "0A000" && cause.sqlState !== "58P01") throw cause;
    throw new TsdbtError("database", "This project needs PostGIS, which is not installed on the server.", {
      hint: "Install it there (on Debian or Ubuntu: apt install postgresql-postgis), or ask an administrator to.",
      cause,
    });
  });
}

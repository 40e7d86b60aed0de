import type { StateTable } from "../state-table.ts";

/** One row for each raw table that we created or adopted. Targets that share a raw table share its row. */
export const RAW_TABLES: StateTable = {
  name: "raw_tables",
  create: (table) => `create table ${table} (
    schema_name text not null,
    table_name text not null,
    source_id text not null,
    table_oid oid not null,
    state jsonb not null,
    primary key (schema_name, table_name))`,
};

/** One row for each run on each raw table. */
export const LOADS: StateTable = {
  name: "loads",
  create: (table) => `create table ${table} (
    load_id bigint generated always as identity primary key,
    invocation_id text not null,
    project text not null,
    target text not null,
    source_name text not null,
    table_name text not null,
    mode text not null,
    scope text,
    status text not null,
    started_at timestamptz not null default clock_timestamp(),
    duration_ms bigint,
    rows_read bigint,
    rows_added bigint,
    rows_removed bigint,
    publisher_edited_at timestamptz,
    error text)`,
};

/** The columns that the publisher offered at a load. */
export const SCHEMA_SNAPSHOTS: StateTable = {
  name: "schema_snapshots",
  create: (table) => `create table ${table} (
    load_id bigint primary key,
    project text not null,
    target text not null,
    source_name text not null,
    table_name text not null,
    taken_at timestamptz not null default clock_timestamp(),
    columns jsonb not null)`,
};

import type { StateTable } from "../state-table.ts";

/** What each node last ran on. `proof` carries its own version, and one that is not understood proves nothing. */
export const PROOFS: StateTable = {
  name: "proofs",
  create: (table) => `create table ${table} (
    project text not null, target text not null, node_id text not null, proof text not null,
    primary key (project, target, node_id))`,
};

/** Who built each relation, and which privileges its `grants` config controlled. */
export const RELATIONS: StateTable = {
  name: "relations",
  create: (table) => `create table ${table} (
    schema_name text not null, relation_name text not null,
    project text not null, target text not null, node_id text not null,
    managed_privileges jsonb not null, published_at timestamptz not null,
    primary key (schema_name, relation_name))`,
};

/** Nodes whose newest build failed its tests and was not published. */
export const WITHHELD: StateTable = {
  name: "withheld",
  create: (table) => `create table ${table} (
    project text not null, target text not null, node_id text not null,
    withheld_at timestamptz not null, tests jsonb not null,
    primary key (project, target, node_id))`,
};

/** One row for each run that built or tested something. A pipeline writes its row as it starts, so that a killed one leaves a trace. */
export const RUNS: StateTable = {
  name: "runs",
  create: (table) => `create table ${table} (
    invocation_id text not null, project text not null, target text not null, command text not null,
    started_at timestamptz not null, finished_at timestamptz, counts jsonb not null, failures jsonb not null, status text)`,
};

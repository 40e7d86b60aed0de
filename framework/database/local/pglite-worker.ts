// Runs PGlite as a server of one session, which speaks Postgres's protocol with the main thread.
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { fuzzystrmatch } from "@electric-sql/pglite/contrib/fuzzystrmatch";
import { postgis } from "@electric-sql/pglite-postgis";
import { LOCAL_DATABASE } from "../target.ts";
import { PAUSED, SENT, type WorkerMessage, type WorkerSetup } from "./pglite-messages.ts";

type Imports = { env?: Record<string, unknown> };
declare const WebAssembly: { instantiate(source: unknown, imports?: Imports): unknown };

/** How PGlite signals an ordinary Postgres error to its main loop. */
const ERROR_STATUS = 100;

const { dataDir, isNew, input, signals } = workerData as WorkerSetup;

function send(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

/** Stops dead, so that nothing more is committed or reported as done. Throwing would be caught inside PGlite. */
function halt(kind: "exception" | "crash", reason: string): never {
  send({ kind, reason });
  for (;;) Atomics.wait(signals, SENT, Atomics.load(signals, SENT));
}

// PGlite swallows C++ exceptions: the statement returns no rows and no error, so a test would pass falsely.
const instantiate = WebAssembly.instantiate.bind(WebAssembly);
let readException = (_address: number): string => "";
WebAssembly.instantiate = (source, imports) => {
  if (imports?.env && "__cxa_throw" in imports.env) {
    const guard = (address: number): never => halt("exception", readException(address));
    imports.env.__cxa_throw = Object.assign(guard, imports.env.__cxa_throw);
  }
  return instantiate(source, imports);
};

const database = await PGlite.create({
  dataDir: `file://${dataDir}`,
  database: isNew ? undefined : LOCAL_DATABASE.database,
  // PostGIS's TIGER geocoder needs fuzzystrmatch.
  extensions: { postgis, fuzzystrmatch },
  // Its own defaults would hide the schema named after the user, and let a model alter the catalog.
  startParams: [
    ...PGlite.defaultStartParams.filter((word) => word !== "-O"),
    ...['search_path="$user",public', "timezone=UTC", "work_mem=32MB", "max_wal_size=256MB"].flatMap((setting) => [
      "-c",
      setting,
    ]),
  ],
});
// Renaming the database in use saves a second start.
if (isNew)
  await database.exec(`update pg_database set datname = '${LOCAL_DATABASE.database}' where datname = 'postgres'`);

const postgres = database.Module;
readException = (address) => {
  // A std::runtime_error holds a pointer to its text after its table of methods.
  const text = postgres.UTF8ToString(new DataView(postgres.HEAPU8.buffer).getUint32(address + 4, true), 300);
  return /^\w+Exception: /.test(text) ? text : "";
};

let unread: Uint8Array = new Uint8Array();

/** Waits until there are unread bytes. False if the main thread is done. */
function awaitInput(): boolean {
  while (unread.length === 0) {
    const sent = Atomics.load(signals, SENT);
    const received = receiveMessageOnPort(input) as { message: Uint8Array | null } | undefined;
    if (received === undefined) Atomics.wait(signals, SENT, sent);
    else if (received.message === null) return false;
    else {
      unread = received.message;
      send({ kind: "taken" });
    }
  }
  return true;
}

// Reads and writes that block, unlike PGlite's own, let COPY stream in both directions.
function read(address: number, most: number): number {
  if (!awaitInput()) halt("crash", "it was closed in the middle of a statement");
  const bytes = unread.subarray(0, most);
  postgres.HEAPU8.set(bytes, address);
  unread = unread.subarray(bytes.length);
  return bytes.length;
}

function write(address: number, length: number): number {
  Atomics.wait(signals, PAUSED, 1);
  send(postgres.HEAPU8.slice(address, address + length));
  return length;
}

/** PGlite's own loop goes on after any exception, such as a stack overflow, as if the statement had succeeded. */
function serveMessage(): void {
  const stack = postgres.stackSave();
  try {
    postgres._PostgresMainLoopOnce();
  } catch (error) {
    const { status, message } = error as { status?: number; message?: string };
    if (status !== ERROR_STATUS) halt("crash", message ?? "an unknown fault");
    postgres.stackRestore(stack);
    postgres._PostgresMainLongJmp();
  }
  postgres._PostgresSendReadyForQueryIfNecessary();
}

send({ kind: "ready" });
if (awaitInput()) {
  send(database.execProtocolRawSync(unread));
  unread = new Uint8Array();
  postgres._pgl_set_rw_cbs(postgres.addFunction(read, "iii"), postgres.addFunction(write, "iii"));
  while (postgres._pq_buffer_remaining_data() > 0 || awaitInput()) serveMessage();
}
await database.close();
send({ kind: "closed" });

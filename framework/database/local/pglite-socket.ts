import { createRequire } from "node:module";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { MessageChannel, Worker } from "node:worker_threads";
import { TsdbtError } from "../../errors/error.ts";
import { PAUSED, SENT, type WorkerMessage, type WorkerSetup } from "./pglite-messages.ts";
import { INSTALL_NATIVE } from "./programs.ts";

function failure(kind: "exception" | "crash", reason: string): TsdbtError {
  const message =
    kind === "exception"
      ? "A geometry operation raised an exception that PGlite cannot handle. This needs native PostGIS."
      : "PGlite stopped on a fault that it cannot handle. This may need native Postgres.";
  return new TsdbtError("database", message, {
    details: [reason, "The statement's transaction was not committed."].filter(Boolean),
    hint: `${INSTALL_NATIVE}, then run \`tsdbt db reset\` and load the data again; or set DATABASE_URL to a server.`,
  });
}

/** What pg takes for a socket, with PGlite in a worker at its other end. Ending it shuts Postgres down in order. */
export class PgliteSocket extends Duplex {
  readonly #worker: Worker;
  readonly #channel = new MessageChannel();
  readonly #signals = new Int32Array(new SharedArrayBuffer(8));
  #onTaken: (() => void) | undefined;

  constructor(dir: string, isNew: boolean) {
    super({ readableHighWaterMark: 1 << 20, writableHighWaterMark: 1 << 18 });
    const input = this.#channel.port2;
    const workerData: WorkerSetup = { dataDir: join(dir, "data"), isNew, input, signals: this.#signals };
    const script = createRequire(import.meta.url).resolve("#pglite-worker");
    this.#worker = new Worker(script, { workerData, transferList: [input], env: {}, execArgv: [], stderr: true });
    this.#worker.stderr.resume();
    this.#worker.on("message", (message: WorkerMessage) => this.#receive(message));
    this.#worker.on("error", (error) => this.destroy(failure("crash", error.message)));
    this.#worker.on("exit", () => this.destroy());
  }

  /** pg calls these two on a socket. The worker is already starting. */
  connect(): void {}
  setNoDelay(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    // pg's goodbye would make Postgres exit without PGlite's orderly shutdown.
    if (bytes.toString("latin1", 0, 6) === "X\0\0\0\x04") return done();
    this.#onTaken = done;
    this.#send(new Uint8Array(bytes));
  }

  override _final(done: () => void): void {
    this.#send(null);
    done();
  }

  override _read(): void {
    Atomics.store(this.#signals, PAUSED, 0);
    Atomics.notify(this.#signals, PAUSED);
  }

  /** Ending the worker is a crash to Postgres, which recovers every committed transaction at its next start. */
  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#channel.port1.close();
    void this.#worker.terminate().finally(() => done(error));
  }

  #send(bytes: Uint8Array | null): void {
    this.#channel.port1.postMessage(bytes);
    Atomics.add(this.#signals, SENT, 1);
    Atomics.notify(this.#signals, SENT);
  }

  #receive(message: WorkerMessage): void {
    if (message instanceof Uint8Array) {
      const hasRoom = this.push(Buffer.from(message.buffer, message.byteOffset, message.length));
      if (!hasRoom) Atomics.store(this.#signals, PAUSED, 1);
    } else if ("reason" in message) this.destroy(failure(message.kind, message.reason));
    else if (message.kind === "taken") this.#onTaken?.();
    else if (message.kind === "ready") this.emit("connect");
    else this.destroy();
  }
}

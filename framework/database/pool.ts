import type { Invocation } from "../invocation.ts";
import type { Connection, Database } from "./connection.ts";
import type { Driver } from "./driver.ts";
import type { Session } from "./session.ts";

/** After Ctrl-C, statements that clean up get this long before they too are cancelled. */
const GRACE_MS = 300;

export type Identity = Pick<Database, "kind" | "description" | "maxConnections">;

export class Pool implements Database {
  readonly kind: Database["kind"];
  readonly description: string;
  readonly maxConnections: number;
  readonly #invocation: Invocation;
  readonly #loadDriver: () => Promise<Driver>;
  readonly #idle: Session[] = [];
  readonly #lent = new Set<Session>();
  readonly #waiting: (() => void)[] = [];
  #driver: Promise<Driver> | undefined;
  #borrowers = 0;
  #closed = false;
  #cancelTimer: NodeJS.Timeout | undefined;

  constructor(identity: Identity, invocation: Invocation, loadDriver: () => Promise<Driver>) {
    this.kind = identity.kind;
    this.description = identity.description;
    this.maxConnections = identity.maxConnections;
    this.#invocation = invocation;
    this.#loadDriver = loadDriver;
  }

  async withConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    if (this.#borrowers++ >= this.maxConnections) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const driver = await (this.#driver ??= this.#open());
      let session = this.#idle.pop();
      while (session?.lost) {
        await driver.disconnect(session);
        session = this.#idle.pop();
      }
      session ??= await driver.connect();
      this.#lent.add(session);
      try {
        return await work(session);
      } finally {
        await this.#takeBack(session, driver);
      }
    } finally {
      this.#borrowers--;
      this.#waiting.shift()?.();
    }
  }

  cancel(): Promise<void> {
    return this.#cancelOlderThan(0);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#invocation.signal.removeEventListener("abort", this.#onAbort);
    clearInterval(this.#cancelTimer);
    const sessions = [...this.#idle.splice(0), ...this.#lent];
    await Promise.all(sessions.map(async (session) => (await this.#driver)?.disconnect(session)));
  }

  #open(): Promise<Driver> {
    const { signal, emit } = this.#invocation;
    signal.throwIfAborted();
    signal.addEventListener("abort", this.#onAbort);
    emit({ kind: "database", description: this.description });
    return this.#loadDriver();
  }

  readonly #onAbort = (): void => {
    void this.cancel();
    // A cancellation that falls between two statements stops neither.
    this.#cancelTimer = setInterval(() => void this.#cancelOlderThan(GRACE_MS), GRACE_MS).unref();
  };

  async #cancelOlderThan(ageMs: number): Promise<void> {
    const busy = [...this.#lent].filter(({ busySinceMs = Infinity }) => performance.now() - busySinceMs >= ageMs);
    await Promise.all(busy.map(async (session) => (await this.#driver)?.cancel(session)));
  }

  async #takeBack(session: Session, driver: Driver): Promise<void> {
    let isReusable = true;
    try {
      await session.settled();
      if (session.transactionStatus !== "idle") await session.execute("rollback");
      if (session.altered) await driver.reset(session);
      session.altered = false;
    } catch {
      isReusable = false;
    }
    this.#lent.delete(session);
    if (isReusable && !session.lost && !this.#closed) this.#idle.push(session);
    else await driver.disconnect(session);
  }
}

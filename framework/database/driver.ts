import type { Session } from "./session.ts";

/** How the sessions of one kind of database are made and stopped. */
export interface Driver {
  connect(): Promise<Session>;
  /** Undoes what borrowers set or left in a session. */
  reset(session: Session): Promise<void>;
  /** Stops the session's running statement. */
  cancel(session: Session): Promise<void>;
  disconnect(session: Session): Promise<void>;
}

export const RESET_SESSION = "reset role; reset all; discard temp";

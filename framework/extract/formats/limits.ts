/** The most that one CSV record, JSON feature or shape may hold: characters of text, or bytes. */
export const MAX_RECORD_SIZE = 64 * 1024 * 1024;

export const MAX_RECORD_LABEL = "64 MB";

/** A compressed file may grow this many times, or to `FREE_EXPANSION_BYTES` if that is more. */
export const MAX_EXPANSION = 500;

export const FREE_EXPANSION_BYTES = 128 * 1024 * 1024;

/** Postgres's own limit. */
export const MAX_COLUMNS = 1600;

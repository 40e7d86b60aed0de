/** The most that one CSV record, JSON feature or shape may hold: characters of text, or bytes. */
export const MAX_RECORD_SIZE = 64 * 1024 * 1024;

export const MAX_RECORD_LABEL = "64 MB";

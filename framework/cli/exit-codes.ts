export const EXIT = { success: 0, failed: 1, usage: 2, nothingNew: 99, interrupted: 130 } as const;

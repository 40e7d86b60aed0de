/** All that the model may know about a property. No price and no official value is part of it. */
export interface Property {
  readonly id: string;
  readonly longitude: number;
  readonly latitude: number;
  /** The day to value it on, counted from 1970. */
  readonly day: number;
  readonly numbers: readonly (number | null)[];
  readonly categories: readonly (string | null)[];
}

export interface Sale extends Property {
  readonly price: number;
}

/** A number below `folds` that follows from the id alone (FNV-1a), so that a property's sales stay together. */
export function foldOf(id: string, folds: number, salt: string): number {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(`${id}/${salt}`)) hash = Math.imul(hash ^ byte, 0x01000193);
  return Math.floor(((hash >>> 0) / 2 ** 32) * folds);
}

/** Training checks itself on this many parts of its own sales. */
export const FOLDS = 5;

export function trainingFoldOf({ id }: Property): number {
  return foldOf(id, FOLDS, "training");
}

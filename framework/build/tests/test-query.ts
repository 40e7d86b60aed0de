/**
 * A built-in generic test as SQL over `from`, the tested relation with any `where` config applied.
 *
 * Tests on one relation share a scan through `probe`. Only a test whose probe is not false runs its `failingRows`.
 */
export interface TestQuery {
  /** Selects the failing rows, with dbt's columns and row count. */
  readonly failingRows: string;
  /** A boolean aggregate over `from` that is false or null only if no row fails: `count(*) <> count(id)`. */
  readonly probe?: { readonly from: string; readonly aggregate: string };
}

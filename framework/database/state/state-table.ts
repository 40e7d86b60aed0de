/** One of our own tables, as format 1 has it. Later formats change it through a migration. */
export interface StateTable {
  readonly name: string;
  /** The statements that create it, given its quoted name. Leave indexes unnamed. */
  create(table: string): string;
}

import type { TestQuery } from "../../build/tests/test-query.ts";

/** What a test is declared on. */
export interface TestSubject {
  /** Follows `from`: the relation, or an aliased subquery when the test has a `where`. */
  readonly from: string;
  /** The bare relation, as it prints. */
  readonly relation: string;
  readonly storeFailures: boolean;
}

/** Rendered arguments as plain data, with each relation as it prints. */
export type TestArguments = Readonly<Record<string, unknown>>;

export interface BuiltInTest {
  /** In the order of a macro call, after `model`. */
  readonly parameters: readonly string[];
  query(subject: TestSubject, args: TestArguments): TestQuery;
}

/** A probe for a test that judges each row by itself. */
export function anyRow(subject: TestSubject, fails: string): TestQuery["probe"] {
  return { from: subject.from, aggregate: `count(*) filter (where ${fails}) > 0` };
}

export function rowsWhere(subject: TestSubject, columns: string, fails: string): TestQuery {
  return { failingRows: `select ${columns}\nfrom ${subject.from}\nwhere ${fails}`, probe: anyRow(subject, fails) };
}

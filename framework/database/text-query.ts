import type pg from "pg";
import type { Field, Result, TextRow } from "./connection.ts";

interface Wire extends pg.Connection {
  sendCopyFail(reason: string): void;
}

/** A simple query that keeps values as text. pg calls the handlers; its own query class costs several times as much. */
export class TextQuery implements pg.Submittable {
  readonly #sql: string;
  readonly #onCommand: (command: string) => void;
  readonly #resolve: (results: Result<TextRow>[]) => void;
  readonly handleError: (error: unknown) => void;
  readonly #results: Result<TextRow>[] = [];
  #fields: Field[] = [];
  #rows: TextRow[] = [];

  constructor(
    sql: string,
    onCommand: (command: string) => void,
    resolve: (results: Result<TextRow>[]) => void,
    reject: (error: unknown) => void,
  ) {
    this.#sql = sql;
    this.#onCommand = onCommand;
    this.#resolve = resolve;
    this.handleError = reject;
  }

  submit(wire: pg.Connection): void {
    wire.query(this.#sql);
  }

  handleRowDescription(message: { fields: pg.FieldDef[] }): void {
    this.#fields = message.fields.map((field) => ({ name: field.name, typeOid: field.dataTypeID }));
  }

  handleDataRow(message: { fields: TextRow }): void {
    this.#rows.push(message.fields);
  }

  handleCommandComplete({ text }: { text: string }): void {
    const words = text.split(" ");
    const command = words[0] ?? "";
    const rowCount = Number(words.at(-1)) || this.#rows.length;
    this.#results.push({ rows: this.#rows, fields: this.#fields, command, rowCount });
    this.#rows = [];
    this.#fields = [];
    this.#onCommand(command);
  }

  handleReadyForQuery(): void {
    this.#resolve(this.#results);
  }

  handleCopyInResponse(wire: Wire): void {
    wire.sendCopyFail("this statement has no input to read");
  }

  handleCopyData(): void {}

  handleEmptyQuery(): void {}
}

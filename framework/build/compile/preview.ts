import type { Connection, Database } from "../../database/connection.ts";
import type { Invocation } from "../../invocation.ts";
import type { Project } from "../../manifest/project.ts";
import { createRenderer } from "../../template/create-renderer.ts";
import type { Renderer, RenderScope } from "../../template/renderer.ts";

/** What `compile`, `show` and `run-operation` work with: a renderer, and a database that opens only when it is asked for. */
export class Preview {
  readonly project: Project;
  readonly renderer: Renderer;
  private readonly invocation: Invocation;
  private database: Promise<Database> | undefined;

  constructor(project: Project, invocation: Invocation, selected: ReadonlySet<string> = new Set()) {
    this.project = project;
    this.invocation = invocation;
    this.renderer = createRenderer(project, invocation, selected);
  }

  /** Runs `work`. If it connects, its session starts with `opening`, and whatever it leaves uncommitted is rolled back. */
  async withScope<T>(opening: string, work: (scope: RenderScope) => Promise<T>): Promise<T> {
    let connection: Promise<Connection> | undefined;
    let returned: Promise<unknown> | undefined;
    let finish = (): void => {};
    const connect = (): Promise<Connection> =>
      (connection ??= new Promise((resolve, reject) => {
        const finished = new Promise<void>((done) => (finish = done));
        const lend = async (lent: Connection): Promise<void> => {
          await lent.execute(opening);
          resolve(lent);
          await finished;
        };
        returned = this.open()
          .then((database) => database.withConnection(lend))
          .catch(reject);
      }));
    try {
      return await work({ connect });
    } finally {
      finish();
      if (returned) await returned;
    }
  }

  async close(): Promise<void> {
    await (await this.database)?.close();
  }

  private open(): Promise<Database> {
    return (this.database ??= import("../../database/open-database.ts").then(({ openDatabase }) =>
      openDatabase(this.project.target, this.invocation),
    ));
  }
}

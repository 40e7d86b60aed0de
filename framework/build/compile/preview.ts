import type { Connection, Database } from "../../database/connection.ts";
import type { Invocation } from "../../invocation.ts";
import type { SqlNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import { createRenderer } from "../../template/create-renderer.ts";
import type { Renderer, RenderScope } from "../../template/renderer.ts";

/** What `compile`, `show` and `run-operation` work with: a renderer, and a database that opens only when it is asked for. */
export class Preview {
  readonly project: Project;
  readonly renderer: Renderer;
  private readonly invocation: Invocation;
  private readonly selected: ReadonlySet<string>;
  private redirect: RenderScope["redirect"];
  private database: Promise<Database> | undefined;

  private constructor(project: Project, invocation: Invocation, nodes: readonly SqlNode[]) {
    this.project = project;
    this.invocation = invocation;
    this.selected = new Set(nodes.map(({ uniqueId }) => uniqueId));
    this.renderer = createRenderer(project, invocation, this.selected);
  }

  /** The caller closes it. */
  static async of(project: Project, invocation: Invocation, nodes: readonly SqlNode[] = []): Promise<Preview> {
    const preview = new Preview(project, invocation, nodes);
    if (invocation.flags.defer) {
      await preview.findDeferred().catch((error: unknown) => preview.close().then(() => Promise.reject(error)));
    }
    return preview;
  }

  private async findDeferred(): Promise<void> {
    const { chooseDeferred } = await import("../defer.ts");
    const deferred = await this.withScope("", async ({ connect }) =>
      chooseDeferred(this.project, this.invocation, this.selected, await connect()),
    );
    this.redirect = (uniqueId) => {
      const relation = deferred.get(uniqueId);
      return relation && { relation, isDraft: false };
    };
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
      return await work({ connect, redirect: this.redirect });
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

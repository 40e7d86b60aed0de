import { expect, test } from "vitest";
import { column, leftovers, statuses, table } from "../../testing/build-fixture.ts";
import { createProject, eventually, PROFILES_YML, serverTest } from "../../testing/index.ts";

async function builtProject(files = {}) {
  const project = await createProject({ "models/a.sql": table("select 1 as id, 'x' as label"), ...files });
  await project.runInProcess("run");
  async function rebuild(sql: string, ...args: string[]) {
    project.write("models/a.sql", table(sql));
    return project.runInProcess("run", ...args);
  }
  return { ...project, rebuild };
}

/** Everything about other people's objects that must survive, apart from their rows. */
const TRAITS = `select relname, relkind, relowner::regrole::text, relacl::text, reloptions, relrowsecurity, obj_description(c.oid, 'pg_class'),
    array(select concat(attname, attacl, col_description(attrelid, attnum)) from pg_attribute where attrelid = c.oid and attnum > 0 order by 1) as columns,
    array(select concat(policyname, permissive, roles, cmd, qual, with_check) from pg_policies where tablename = relname) as policies,
    array(select pg_get_triggerdef(oid) from pg_trigger where tgrelid = c.oid) as triggers
  from pg_class c where relnamespace::regnamespace::text in ('public', '"Other é"') order by relname`;

serverTest.each([
  ["the same columns", "select 2 as id, 'x' as label"],
  ["changed column types", "select 2::bigint as id, 'x' as label"],
])("views, materialized views, grants, comments and policies survive %s", async (_, sql) => {
  const project = await builtProject();
  const [{ name: reader }, { name: owner }] = [await project.createRole(), await project.createRole()];
  await project.query(`
    create schema "Other é" authorization ${owner};
    grant select on a to ${owner} with grant option; grant select (label) on a to ${reader};
    comment on table a is 'by hand';
    alter table a enable row level security;
    create policy some_rows on a for select to ${owner} using (exists (select where a.label <> 'hidden'));
    create view near with (security_barrier) as with a as (select 'é' as mark, * from public.a) select id from a;
    create view plain as select label from a;
    create function refuse() returns trigger language plpgsql as 'begin return null; end';
    create trigger no_inserts instead of insert on near for each row execute function refuse();
    grant select on near to ${owner}; comment on view near is 'near'; comment on column near.id is 'it''s the id';
    create materialized view "Other é"."Far" as select a.id from near join a using (id);
    create unique index far_id on "Other é"."Far" (id); comment on index "Other é".far_id is 'kept';
    alter table "Other é"."Far" owner to ${owner}; grant select on "Other é"."Far" to public;
    create view top as select * from "Other é"."Far";
    alter default privileges in schema "Other é" grant select on tables to ${reader}`);
  const before = await project.query(TRAITS);
  expect((await project.rebuild(sql)).output).toContain("1 succeeded");
  expect(await project.query(TRAITS)).toEqual(before);
  expect(await column(project, "select id::int from top union all select id::int from near")).toEqual([2, 2]);
});

test("fails naming the view that cannot survive, and changes nothing", async () => {
  const project = await builtProject();
  await project.query("create view report as select label from a; create index by_hand on a (id)");
  const before = await project.query(TRAITS);
  project.write("models/a.sql", table("select 2 as id", "indexes=[{'columns': ['id']}]"));
  const { code, output } = await project.runInProcess("run");
  expect([code, output]).toEqual([1, expect.stringContaining('view "public"."report" would not survive')]);
  expect(await project.query(TRAITS)).toEqual(before);
  expect(await column(project, "select id from a")).toEqual([1]);
});

test("fails naming the policy that cannot survive", async () => {
  const project = await builtProject();
  await project.query("create policy secret on a using (label = 'x')");
  expect((await project.rebuild("select 2 as id")).output).toContain(
    'policy "secret" on "public"."a" would not survive',
  );
  expect(await column(project, "select id from a")).toEqual([1]);
});

test("a model's view keeps the previous version until this run has rebuilt it", async () => {
  const project = await builtProject({ "models/b.sql": "select label from {{ ref('a') }}" });
  await project.query("create view outside as select * from b");
  expect((await project.rebuild("select 'y' as renamed", "-s", "a")).output).toContain(
    'view "public"."b" would not survive',
  );

  const { output } = await project.rebuild("select 'y' as renamed");
  expect(output).toContain('The previous version of "public"."a" is kept for "public"."b"');
  expect(await column(project, "table outside")).toEqual(["x"]);

  project.write("models/b.sql", "select renamed as label from {{ ref('a') }}");
  expect(await statuses(project, "run")).toEqual({ a: "unchanged", b: "success" });
  expect(await column(project, "table outside")).toEqual(["y"]);
  expect(await leftovers(project)).toEqual([]);
});

test("changes between table, view and materialized view under a dependent", async () => {
  const project = await builtProject();
  await project.query("create materialized view copied as select id from a");
  for (const [id, kind] of ["view", "materialized_view", "table", "view", "incremental"].entries()) {
    project.write("models/a.sql", `{{ config(materialized='${kind}') }} select ${id} as id`);
    expect(await statuses(project, "run")).toEqual({ a: "success" });
    expect(await column(project, "table copied")).toEqual([id]);
  }
});

test("keeps a foreign key that still holds, and refuses rows that would break it", async () => {
  const keyed = (ids: string) =>
    table(`select unnest(array[${ids}]) as id`, "indexes=[{'columns': ['id'], 'unique': true}]");
  const project = await builtProject({ "models/a.sql": keyed("1") });
  await project.query(
    "create table notes (id int constraint link references a (id) on delete cascade); insert into notes values (1)",
  );
  project.write("models/a.sql", keyed("1, 2"));
  expect(await statuses(project, "run")).toEqual({ a: "success" });
  expect(await column(project, "select confrelid::regclass::text from pg_constraint where conname = 'link'")).toEqual([
    "a",
  ]);
  project.write("models/a.sql", keyed("3"));
  expect((await project.runInProcess("run")).output).toContain("constraint link on table notes would not survive");
  expect((await project.rebuild("select 1 as id")).output).toContain("would set off the delete action");
  expect(await column(project, "table notes")).toEqual([1]);
});

serverTest("replaces rows in place under another role's view, unless the columns change", async () => {
  const project = await createProject({
    "dbt_project.yml": "name: demo\nprofile: demo",
    "profiles.yml": PROFILES_YML,
    "models/a.sql": table("select {{ var('id', 1) }} as id", "indexes=[{'columns': ['id'], 'name': 'mine'}]"),
  });
  const { name } = await project.createRole();
  await project.query(`grant all on schema public to ${name}`);
  project.env.TEST_USER = name;
  await project.runInProcess("run");
  await project.query(
    `create view theirs as table a; create materialized view ours as table a; alter table ours owner to ${name}`,
  );

  expect((await project.runInProcess("run", "--vars", "id: 2")).output).toContain("Replaced in place");
  expect(await column(project, "table theirs union all table ours")).toEqual([2, 2]);
  expect(await column(project, "select indexname from pg_indexes where tablename = 'a'")).toEqual(["mine"]);
  expect(await statuses(project, "run", "--vars", "id: 2")).toEqual({ a: "unchanged" });

  const { output } = await project.runInProcess("run", "--vars", "id: 2.5");
  expect(output).toMatch(/view "public"."theirs", which postgres owns.* its columns would change/);
  expect(await column(project, "table theirs")).toEqual([2]);
  expect(await leftovers(project)).toEqual([]);
});

serverTest("waits for a slow reader in short tries, naming it, while other readers go on", async () => {
  const project = await builtProject();
  const slow = await project.connect();
  const [{ pid }] = (await slow.query("select pg_backend_pid() as pid")).rows;
  await slow.execute("begin; table a");
  project.write("models/a.sql", table("select 2 as id", "lock_wait_seconds=var('wait')"));
  const refused = await project.runInProcess("run", "--vars", "wait: 0");
  expect([refused.code, refused.output]).toEqual([1, expect.stringContaining(`Blocked by process ${pid}`)]);
  expect(await leftovers(project)).toEqual([]);

  const patient = project.spawn("run", "--vars", "wait: 60");
  await patient.waitForOutput(`waiting for process ${pid}`);
  // Behind a plain wait for the lock, this reader would never be served.
  for (let read = 0; read < 5; read++) expect(await column(project, "select id from a, pg_sleep(0.2)")).toEqual([1]);
  await slow.execute("commit");
  expect((await patient.done).code).toBe(0);
  expect(await column(project, "table a")).toEqual([2]);
});

serverTest("parallel swaps under shared views and busy readers all go through", async () => {
  const names = ["a", "b", "c", "d"];
  const project = await builtProject(
    Object.fromEntries(names.map((name) => [`models/${name}.sql`, table("select {{ var('n', 0) }} as id")])),
  );
  await project.query(`
    create view forward as ${names.map((name) => `table ${name}`).join(" union all ")};
    create view backward as ${names
      .toReversed()
      .map((name) => `table ${name}`)
      .join(" union all ")};
    create materialized view total as select sum(id)::int from (table forward union all table backward) as both_ways`);
  const reading = new AbortController();
  const readers = ["forward", "backward"].map(async (view) => {
    while (!reading.signal.aborted)
      expect(await column(project, `select id from ${view}, pg_sleep(0.005)`)).toHaveLength(4);
  });
  for (const n of [1, 2]) {
    expect(Object.values(await statuses(project, "run", "--vars", `n: ${n}`))).toEqual(names.map(() => "success"));
    expect(await column(project, "table total")).toEqual([n * 8]);
  }
  reading.abort();
  await Promise.all(readers);
});

serverTest("row security holds for a waiting draft, and for another role's materialized view", async () => {
  const project = await builtProject();
  const { name } = await project.createRole();
  await project.query(`
    grant all on schema public to ${name}; grant select on a to ${name};
    alter default privileges grant select on tables to ${name};
    alter table a enable row level security;
    create policy open_rows on a using (exists (select 'é' where a.label <> 'secret'));
    create materialized view theirs as select label from a; alter table theirs owner to ${name}`);
  const slow = await project.connect();
  await slow.execute("begin; table a");
  project.write("models/a.sql", table("select 'open' as label union all select 'secret'"));
  const running = project.spawn("run");
  await running.waitForOutput("waiting for process");
  await running.kill("SIGKILL");
  await slow.execute("commit");
  expect((await slow.execute(`set role ${name}; table a__tsdbt_draft`))[1].rows).toEqual([]);

  expect(await statuses(project, "run")).toEqual({ a: "success" });
  expect(await column(project, "table theirs")).toEqual(["open"]);
  expect(await column(project, "select polname from pg_policy")).toEqual(["open_rows"]);
});

serverTest("a table with a foreign key is replaced without waiting for readers of the other table", async () => {
  const project = await createProject({
    "models/a.sql": table("select 1 as id", `post_hook="alter table {{ this }} add foreign key (id) references wards"`),
  });
  await project.query("create table wards (id int primary key); insert into wards values (1)");
  await project.runInProcess("run");
  const slow = await project.connect();
  await slow.execute("begin; table wards");
  const running = project.spawn("run");
  await running.waitForOutput("1 succeeded");
  await slow.execute("commit");
  await running.done;
  await project.runInProcess("run");
  expect(await leftovers(project)).toEqual([]);
  expect(await column(project, "select conname from pg_constraint where contype = 'f'")).toEqual(["a_id_fkey"]);
});

test.each([
  ["a partition", "create table whole (id int) partition by range (id); alter table whole attach partition a default"],
  ["a parent", "create table child () inherits (a); create view whole as table a"],
])("a table that is %s keeps its place, and its indexes follow the config", async (_, setUp) => {
  const model = (id: number) =>
    table(`select ${id} as id`, `indexes=[{'columns': ['id'], 'name': 'mine', 'where': 'id > ${id}'}]`);
  const project = await builtProject({ "models/a.sql": model(1) });
  await project.query(setUp);
  project.write("models/a.sql", model(2));
  expect((await project.runInProcess("run")).output).toContain("Replaced in place");
  expect(await column(project, "table whole")).toEqual([2]);
  expect(await column(project, "select indexdef from pg_indexes where tablename = 'a'")).toEqual([
    expect.stringMatching(/INDEX mine .*id > 2/),
  ]);
  expect(await statuses(project, "run")).toEqual({ a: "unchanged" });
  expect(await leftovers(project)).toEqual([]);
});

serverTest("readers go on while a materialized view is refilled", async () => {
  const project = await builtProject();
  await project.query("create materialized view slow as select id, pg_advisory_xact_lock_shared(7)::text from a");
  const gate = await project.connect();
  await gate.execute("select pg_advisory_lock(7)");
  const rebuilding = project.rebuild("select 2 as id");
  await eventually(
    async () =>
      (
        await column(
          project,
          "select from pg_locks where objid = 7 and not granted and database = (select oid from pg_database where datname = current_database())",
        )
      ).length > 0,
  );
  expect(await column(project, "select id from a union all select id from slow")).toEqual([1, 1]);
  await gate.execute("select pg_advisory_unlock(7)");
  await rebuilding;
  expect(await column(project, "select id from a union all select id from slow")).toEqual([2, 2]);
});

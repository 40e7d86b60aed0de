import fc from "fast-check";
import { expect, test } from "vitest";
import { ProjectErrors, TsdbtError } from "../../errors/error.ts";
import { Secrets } from "../../errors/secrets.ts";
import type { Outcome } from "../../events.ts";
import type { Invocation } from "../../invocation.ts";
import { createFolder } from "../../testing/index.ts";
import { runInProcess } from "../../testing/test-command.ts";
import { plainText } from "./plain-text.ts";
import { formatTable } from "./table.ts";

const MODEL = "select id\nfrom {{ ref('ordrs') }}\nwhere true\n";

function report(work: (invocation: Invocation) => void, flags: string[] = [], files = {}) {
  const { dir } = createFolder({ "manifest.yml": "name: demo", "models/a.sql": MODEL, ...files });
  const command = { name: "go", summary: "", run: async ({ invocation }) => work(invocation) };
  return runInProcess(["go", ...flags], dir, { DBT_ENV_SECRET_TOKEN: "hunter2" }, [command]);
}

function finish({ emit }: Invocation, id: string, outcome: Omit<Outcome, "durationMs">) {
  const [label = "", , name = ""] = id.split(".");
  emit({ kind: "started", task: { id, name, label } });
  emit({ kind: "finished", task: { id, name, label }, outcome: { ...outcome, durationMs: 5 } });
}

function failingRun(invocation: Invocation) {
  invocation.emit({ kind: "planned", taskCount: 3 });
  finish(invocation, "model.demo.a", { status: "success", message: "SELECT 2" });
  const sample = {
    columns: ["id", "note"],
    rows: [
      ["7", null],
      ["8", "\x1b[2Jhunter2\n"],
    ],
  };
  finish(invocation, "test.demo.unique_a", { status: "fail", message: "2 failing rows", sample });
  finish(invocation, "model.demo.b", { status: "skipped", message: "" });
}

function badRef() {
  const location = { file: "models/a.sql", line: 2, column: 9 };
  return new TsdbtError("project", "There is no model 'ordrs'.", { location, hint: "Did you mean 'orders'?" });
}

function throwing(error: unknown) {
  return () => {
    throw error;
  };
}

test("a run gives a line for each task, then repeats failures with their rows", async () => {
  const { code, stdout } = await report(failingRun);
  expect(code).toBe(1);
  expect(stdout.replace(/Done in \S+:/, "Done:")).toBe(`1/3 OK        model a: SELECT 2 (5ms)
2/3 FAIL      test unique_a: 2 failing rows (5ms)
3/3 SKIP      model b (5ms)

FAIL      test unique_a: 2 failing rows (5ms)
  | id | note             |
  | -- | ---------------- |
  | 7  | null             |
  | 8  | \\u001b[2J*****\\n |

Done: 1 succeeded, 1 failed, 1 skipped.
`);
});

test("--quiet keeps failures and print()", async () => {
  const { stdout } = await report(
    (invocation) => {
      invocation.emit({ kind: "print", message: "printed" });
      invocation.emit({ kind: "log", level: "info", message: "logged" });
      failingRun(invocation);
    },
    ["--quiet"],
  );
  expect(stdout.match(/printed|logged|OK|FAIL|Done/g)).toEqual(["printed", "FAIL"]);
});

test("JSON logs have dbt's shape, and no secret", async () => {
  const { stdout } = await report(failingRun, ["--log-format", "json"]);
  const lines = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.find(({ info }) => info.name === "LogTestResult")).toMatchObject({
    info: { level: "error", code: "Q007" },
    data: { status: "fail", index: 2, total: 3, node_info: { unique_id: "test.demo.unique_a", node_status: "fail" } },
  });
  expect(lines.at(-1).data.stats).toMatchObject({ pass: 1, error: 1, skip: 1, total: 3 });
  expect(stdout).not.toContain("hunter2");
});

test.for([
  ["LF", MODEL],
  ["CRLF and a byte order mark", `\uFEFF${MODEL.replaceAll("\n", "\r\n")}`],
])("an error shows its place in a file with %s", async ([, text]) => {
  expect(await report(throwing(badRef()), [], { "models/a.sql": text })).toMatchObject({
    code: 2,
    stderr: `Error: There is no model 'ordrs'.
  at models/a.sql:2:9
    1 | select id
  > 2 | from {{ ref('ordrs') }}
      |         ^
    3 | where true
  Hint: Did you mean 'orders'?
`,
  });
});

test("the lines shown of a profile hold no password", async () => {
  const profile = "password: swordfish\nurl: postgres://me:sword@fish@host/db\nport: x\n{user: a, pass: swordfish}";
  const error = new TsdbtError("project", "Bad port.", { location: { file: "profiles.yml", line: 3, column: 7 } });
  const { stderr } = await report(throwing(error), [], { "profiles.yml": profile });
  expect(stderr).toContain("port: x");
  expect(stderr).not.toMatch(/fish|me:sword/);
});

test("all of a project's mistakes are shown, and only our own bugs have a stack trace", async () => {
  const mistakes = await report(throwing(new ProjectErrors([badRef(), new TsdbtError("project", "Other.")])));
  expect(mistakes.stderr).toMatch(/ordrs.*Other.*Found 2 errors/s);
  expect(mistakes.stderr).not.toContain("report.test.ts");
  const bug = await report(throwing(new TypeError("hunter2 is not a function")));
  expect(bug).toMatchObject({ code: 1, stderr: expect.stringMatching(/\*\*\* is not a function.*report\.test\.ts/s) });
});

test("a warning succeeds, unless --warn-error is given", async () => {
  const warn = ({ emit }: Invocation) => emit({ kind: "warning", problem: badRef() });
  expect(await report(warn)).toMatchObject({ code: 0, stdout: expect.stringContaining("Warning: There is no") });
  expect(await report(warn, ["--warn-error"])).toMatchObject({ code: 2, stderr: expect.stringContaining("Error:") });
});

test("no text reaches the terminal with a control character, or with part of a secret that was cut", () => {
  const secrets = new Secrets();
  secrets.add("correct-horse");
  fc.assert(
    fc.property(fc.string({ unit: "binary-ascii", maxLength: 70, size: "max" }), (text) => {
      expect(plainText(text, secrets).replace(/\r?\n|\t/g, "")).not.toMatch(/\p{Cc}/u);
      expect(formatTable({ columns: ["c"], rows: [[`${text}correct-horse`]] }, secrets).join("")).not.toContain("corr");
    }),
    { seed: 1 },
  );
});

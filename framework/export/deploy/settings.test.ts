import { expect, test } from "vitest";
import { createInvocation } from "../../invocation.ts";
import { loadTarget } from "../../manifest/load-target.ts";
import { createFolder } from "../../testing/index.ts";
import { readBucket } from "./settings.ts";

const KEYS = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "hush" };

function bucketOf(settings, env = KEYS) {
  const manifest = `name: demo
targets: { dev: {}, prod: {} }
deploy:
  dev: { bucket: "{{ env_var('UNSET') }}" }
  prod: ${settings}
`;
  const projectDir = createFolder({ "manifest.yml": manifest }).dir;
  const invocation = createInvocation({ command: "deploy", projectDir, env, flags: { target: "prod" } });
  return readBucket(invocation, loadTarget(invocation));
}

test.each([
  ["{bucket: maps}", "https://maps.s3.us-east-1.amazonaws.com"],
  ["{bucket: maps.example.org, region: eu-west-1}", "https://s3.eu-west-1.amazonaws.com/maps.example.org"],
  ['{bucket: "maps-{{ target.name }}", endpoint: "https://s3.example.org/"}', "https://s3.example.org/maps-prod"],
])("%s is at %s", (settings, url) => {
  expect(bucketOf(settings).url).toBe(url);
});

test.each([
  ["{bucket: s3://maps/x}", "must be a bucket's name alone"],
  ["{bucket: maps, endpoint: s3.example.org}", "must be an http or https address"],
  ["{bucket: maps, prefix: ../x}", "must be a plain path"],
  ["{bucket: maps, access_key_id: a, secret_access_key: b}", "is written into the manifest"],
  ["{bucket: maps, access_key_id: a}", "There are no keys"],
  ["{bucket: maps, regoin: x}", "Unknown key 'regoin'"],
])("refuses %s", (settings, message) => {
  expect(() => bucketOf(settings)).toThrow(message);
});

test("keys come from the manifest or the environment, and nowhere else", () => {
  expect(bucketOf("{bucket: maps}").credentials).toEqual({ accessKeyId: "id", secretAccessKey: "hush" });
  expect(() => bucketOf("{bucket: maps}", {})).toThrow("There are no keys");
});

import * as z from "zod";
import type { Target } from "../../database/target.ts";
import type { SourceLocation } from "../../errors/error.ts";
import { DEFAULT_RETRIES } from "../../extract/http/retry.ts";
import type { Invocation } from "../../invocation.ts";
import { checkShape, wholeNumberShape } from "../../manifest/check-shape.ts";
import { innerPathShape } from "../../manifest/parse/sites.ts";
import { isDict } from "../../manifest/plain-data.ts";
import { projectError } from "../../manifest/problems.ts";
import { mayHoldJinja, renderYaml } from "../../manifest/render-yaml.ts";
import { readRoot } from "../../manifest/settings/root.ts";
import { within } from "../../manifest/yaml.ts";

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken: string | undefined;
}

/** Where a target's sites go. */
export interface Bucket {
  readonly name: string;
  /** The address under which its keys lie, without a trailing slash. */
  readonly url: string;
  readonly region: string;
  readonly prefix: string;
  readonly credentials: Credentials;
  readonly retries: number;
  readonly cloudfront: { readonly url: string; readonly originPath: string } | undefined;
  readonly location: SourceLocation;
}

const endpointShape = z
  .string()
  .refine((text) => /^https?:\/\/[^@?#\s]+$/.test(text) && URL.canParse(text), {
    error: "must be an http or https address, without a password or query",
  })
  .transform((text) => text.replace(/\/+$/, ""));
const keyShape = z
  .string()
  .trim()
  .regex(/^[!-~]*$/, { error: "must be a key, without spaces" })
  .optional();

export const bucketShape = z.strictObject({
  bucket: z.string().regex(/^\w[\w.-]*$/, { error: "must be a bucket's name alone\nPut a folder under `prefix`." }),
  prefix: innerPathShape.default(""),
  region: z
    .string()
    .regex(/^[\w-]+$/, { error: "must be a region such as us-east-1" })
    .optional(),
  endpoint: endpointShape.optional(),
  access_key_id: keyShape,
  secret_access_key: keyShape,
  session_token: keyShape,
  retries: wholeNumberShape.default(DEFAULT_RETRIES),
  cloudfront: z
    .strictObject({
      distribution_id: z.string().regex(/^\w+$/, { error: "must be letters and digits" }),
      origin_path: innerPathShape.default(""),
      endpoint: endpointShape.default("https://cloudfront.amazonaws.com"),
    })
    .optional(),
});

type BucketSpec = z.infer<typeof bucketShape>;

function credentialsOf(spec: BucketSpec, { env, secrets }: Invocation, location: SourceLocation): Credentials {
  // The manifest's keys and the environment's are never mixed.
  const given =
    (spec.access_key_id ?? spec.secret_access_key) === undefined
      ? [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN]
      : [spec.access_key_id, spec.secret_access_key, spec.session_token];
  const keys = given.map((key) => key?.trim() || undefined);
  for (const key of keys) secrets.add(key ?? "");
  const [accessKeyId, secretAccessKey, sessionToken] = keys;
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  const hint = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or access_key_id and secret_access_key by env_var().";
  throw projectError(`There are no keys for the bucket '${spec.bucket}'.`, location, hint);
}

function urlOf({ endpoint, bucket }: BucketSpec, region: string): string {
  if (endpoint !== undefined) return `${endpoint}/${bucket}`;
  // Amazon's certificate covers one label, so a name with dots goes in the path.
  const host = `s3.${region}.amazonaws.com`;
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${host}` : `https://${host}/${bucket}`;
}

/** The target's entry under `deploy:`. Only a deploy renders it, so no other command needs its keys. */
export function readBucket(invocation: Invocation, target: Target): Bucket {
  const { file, scope, problems } = readRoot(invocation);
  const buckets = isDict(file.value.deploy) ? file.value.deploy : {};
  const value = buckets[target.name];
  const locate = within(file.locate, "deploy", target.name);
  if (value === undefined) {
    const others = Object.keys(buckets).join(", ");
    const hint = `Add \`deploy: {${target.name}: {bucket: ...}}\`${others && `, or choose with --target: ${others}`}.`;
    throw projectError(`The target '${target.name}' has no bucket.`, file.locate(["deploy"]), hint);
  }
  for (const key of ["secret_access_key", "session_token"]) {
    const written = isDict(value) ? value[key] : undefined;
    if (typeof written !== "string" || mayHoldJinja(written)) continue;
    invocation.secrets.add(written);
    problems.error(`'${key}' is written into the manifest.`, locate([key]), `Use "{{ env_var('NAME') }}".`);
  }
  const rendered = renderYaml({ value, locate }, { ...scope, target, allowSecrets: true }, problems);
  const spec = rendered && checkShape(bucketShape, rendered, { problems, unknownKeys: "error", label: "A bucket" });
  problems.throwIfAny();
  const { bucket: name, prefix, retries, cloudfront, region: written } = spec as BucketSpec;
  const region = written ?? (invocation.env.AWS_REGION || "us-east-1");
  const location = locate(["bucket"]);
  return {
    name,
    url: urlOf(spec as BucketSpec, region),
    region,
    prefix,
    credentials: credentialsOf(spec as BucketSpec, invocation, location),
    retries,
    cloudfront: cloudfront && {
      url: `${cloudfront.endpoint}/2020-05-31/distribution/${cloudfront.distribution_id}/invalidation`,
      originPath: cloudfront.origin_path,
    },
    location,
  };
}

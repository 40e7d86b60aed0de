import { randomUUID } from "node:crypto";
import { projectError } from "../../manifest/problems.ts";
import type { AwsRequest } from "./aws-client.ts";
import { encodePath } from "./bucket-folder.ts";
import type { Bucket } from "./settings.ts";

/** The request that has CloudFront forget a folder. One wildcard is charged as one path, however many files changed. */
export function invalidationOf({ cloudfront, location }: Bucket, prefix: string): AwsRequest | undefined {
  if (cloudfront === undefined) return undefined;
  const origin = cloudfront.originPath && `${cloudfront.originPath}/`;
  if (!prefix.startsWith(origin)) {
    const message = `The site's folder '${prefix}' is not under the distribution's origin_path '${origin}'.`;
    throw projectError(message, location, "Correct `prefix` or `origin_path`.");
  }
  // A retry repeats the reference, and so makes no second invalidation.
  const body =
    `<InvalidationBatch xmlns="http://cloudfront.amazonaws.com/doc/2020-05-31/">` +
    `<Paths><Quantity>1</Quantity><Items><Path>/${encodePath(prefix.slice(origin.length))}*</Path></Items></Paths>` +
    `<CallerReference>tsdbt-${randomUUID()}</CallerReference></InvalidationBatch>`;
  return { service: "cloudfront", method: "POST", url: cloudfront.url, headers: { "content-type": "text/xml" }, body };
}

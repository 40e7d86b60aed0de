import { EnvHttpProxyAgent, type Dispatcher } from "undici";
import type { Environment } from "../../invocation.ts";

export function createDispatcher(env: Environment): Dispatcher {
  return new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? "",
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? "",
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "localhost,127.0.0.1",
  });
}

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "@jest/globals";
import { sessionRoutes } from "../../../../functions/http/console/session.ts";

test("sign-in uses an HTTP issuer only if OIDC_ALLOW_HTTP is true, even on loopback", async () => {
  let requestCount = 0;
  await using server = createServer((_, response) => {
    requestCount += 1;
    const metadata = { issuer, authorization_endpoint: issuer, jwks_uri: `${issuer}/keys` };
    response.setHeader("Content-Type", "application/json").end(JSON.stringify(metadata));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}/provider`;
  Object.assign(process.env, {
    OIDC_ISSUER: issuer,
    OIDC_CLIENT: "console",
    PUBLIC_URL: "https://countersign.example",
  });
  sessionRoutes.onError((error, c) => c.text(error.message, 500));

  expect(await (await sessionRoutes.request("/sign-in")).text()).toMatch(/only requests to HTTPS/);
  expect(requestCount).toBe(0);

  process.env.OIDC_ALLOW_HTTP = "true";
  expect((await sessionRoutes.request("/sign-in")).headers.get("Location")).toContain(`${issuer}?`);
});

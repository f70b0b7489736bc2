// Jest setup for suites that may start a stack: records each distinct permission that a role uses.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { afterAll } from "@jest/globals";
import { subscribeToCalls } from "../../../infra/local/call-observer.ts";
import { S3_PATH } from "../../../infra/local/template.ts";
import {
  buildPermissionKey,
  getRequiredPermissions,
  loadTemplate,
  type Permission,
} from "./permissions.ts";

/** The local runtime's substitute for a deployment asset, which this template does not have. */
const INITIAL_WORKSPACE_PATH = "/deployment/workspace.json";

const roles = loadTemplate(process.env.ASSEMBLY as string)
  .listResources("AWS::IAM::Role")
  .map(({ id }) => id);
const recordedKeys = new Set<string>();

function recordPermission(permission: Permission) {
  const key = buildPermissionKey(permission);
  if (!recordedKeys.has(key))
    appendFileSync(process.env.NEEDS as string, `${JSON.stringify(permission)}\n`);
  recordedKeys.add(key);
}

/** S3 authorizes a presigned URL or form with the permissions of the role that signed it. */
function recordPresignedRequest(message: unknown) {
  const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
  if (!request.url?.startsWith(`${S3_PATH}/`)) return;
  const { pathname, searchParams } = new URL(request.url.slice(S3_PATH.length), "http://s3");
  const resource = `arn:aws:s3:::${pathname.slice(1)}`;
  let form = "";
  request.prependListener("data", (chunk) => (form += form.includes('name="file"') ? "" : chunk));
  const getField = (name: string) => new RegExp(`name="${name}"\r\n\r\n(.*)`).exec(form)?.[1] ?? "";
  response.once("finish", () => {
    if (response.statusCode >= 400) return;
    const [role] = (searchParams.get("X-Amz-Credential") ?? getField("X-Amz-Credential")).split(
      "/",
    );
    if (!roles.includes(role)) return;
    recordPermission(
      request.method === "POST"
        ? { role, action: "s3:PutObject", resource: `${resource}/${getField("key")}` }
        : { role, action: "s3:GetObject", resource },
    );
  });
}

const stopObserving = subscribeToCalls((call) => {
  // The runtime's and the tests' own calls have no role.
  if (roles.includes(call.role) && !call.path.startsWith(INITIAL_WORKSPACE_PATH))
    getRequiredPermissions(call).forEach(recordPermission);
});
subscribe("http.server.request.start", recordPresignedRequest);
afterAll(() => {
  stopObserving();
  unsubscribe("http.server.request.start", recordPresignedRequest);
});

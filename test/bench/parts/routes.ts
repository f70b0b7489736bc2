// Times every GET route and page listed by the OpenAPI document and the console's router.
import { openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadWorkspace } from "../../../cli/files.ts";
import { buildRequest, EXAMPLE_WORKSPACE, writeRequestFile } from "../company.ts";
import type { Figure } from "../figures.ts";
import { measureBothSizes, type SizedWorkspace, type Timings } from "../sizes.ts";
import { type Stack, startStack } from "../stack.ts";
import { createJobSeeder } from "../stored-jobs.ts";
import { computeMedian, measureDurationMs, runSequentially } from "../timing.ts";

/** Each path is timed as the first of these people who may access it. */
const PEOPLE = ["buyer-1", "owner", "requester"];

const SLOW_THRESHOLD_MS = 300;

/** Query strings for the paths that need one. */
const QUERY_STRINGS = {
  "/workspace/row": "?table=catalogue",
  "/workspace/files/:file": "?search=steel+hinge",
};

async function listGetPaths(stack: Stack) {
  const { paths } = await stack.callApi("auditor", "/openapi.json");
  const { consoleApp } = await import("../../../functions/http/console/app.ts");
  const apiPaths = Object.keys(paths)
    .filter((path) => paths[path].get)
    .map((path) => path.replaceAll(/\{(\w+)\}/g, ":$1").replace(/^(\/v1)?/, "/v1"));
  const pagePaths = consoleApp.routes
    .filter(({ method }) => method === "GET")
    .map(({ path }) => path.replace(/\{.*\}/, ""));
  return [...new Set([...apiPaths, ...pagePaths])];
}

/** Returns the median of three calls after a warm-up call, or a single call if that was slow. */
async function measurePath(stack: Stack, path: string) {
  let status;
  for (const person of PEOPLE) {
    const headers = await stack.getAuthHeaders(person);
    const fetchPath = async () => {
      const response = await fetch(stack.runtime.url + path, { headers, redirect: "manual" });
      await response.arrayBuffer();
      status = response.status;
    };
    const callCount = (await measureDurationMs(fetchPath)) > SLOW_THRESHOLD_MS ? 1 : 3;
    if (status < 400)
      return computeMedian(await runSequentially(callCount, () => measureDurationMs(fetchPath)));
    if (status >= 500) throw new Error(`GET ${path} returned status ${status}`);
  }
  return `not timed: it answers ${status} here`;
}

/** Uploads and submits a table of `lineCount` lines. Returns the upload ID and the request ID. */
async function submitUpload(stack: Stack, lineCount: number) {
  const { id, url, fields } = await stack.callApi("requester", "/uploads", {});
  const body = new FormData();
  for (const [name, value] of Object.entries<string>(fields)) body.set(name, value);
  body.set("file", await openAsBlob(writeRequestFile(lineCount)), "request.csv");
  await fetch(url, { method: "POST", body });
  return [id, (await stack.callApi("requester", `/uploads/${id}/submit`, {})).id];
}

export async function measurePart(): Promise<Figure[]> {
  const stack = await startStack(EXAMPLE_WORKSPACE);
  const seedJobs = await createJobSeeder(stack);
  const paths = await listGetPaths(stack);

  async function measureRoutes({
    directory: workspaceDirectory,
    lines: lineCount,
    jobs: jobCount,
  }: SizedWorkspace) {
    await stack.runtime.publishWorkspace(await loadWorkspace(workspaceDirectory));
    await seedJobs(jobCount);
    const times: Timings = {};
    const orderedId = await stack.placeOrder(buildRequest(lineCount));
    let id = "";
    times["POST /v1/requests, to the approver"] = await measureDurationMs(async () => {
      id = await stack.submitRequest(buildRequest(lineCount));
    });
    const [uploadId, uploadedRequestId] = await submitUpload(stack, lineCount);
    await stack.waitUntilIdle();

    // A change to people.csv needs two approvers, so this one stays pending.
    const putWorkspaceFile = async (file: string, extraRows: string) => {
      const body = readFileSync(join(workspaceDirectory, file), "utf8") + extraRows;
      const init = { method: "PUT", headers: await stack.getAuthHeaders("owner"), body };
      const response = await fetch(`${stack.runtime.url}/v1/workspace/${file}`, init);
      if (!response.ok)
        throw new Error(`PUT /v1/workspace/${file} failed: ${await response.text()}`);
      return response.json();
    };
    const { change } = await putWorkspaceFile(
      "people.csv",
      "new,New Buyer,new@example.com,buyer,owner,OPS,,,\n",
    );
    times["PUT /v1/workspace/catalogue.csv"] = await measureDurationMs(() =>
      putWorkspaceFile("catalogue.csv", "NEW,A new item,alder,each,1,EUR,23,,,,,\n"),
    );

    const [{ number }] = (await stack.callApi("auditor", `/orders?request=${orderedId}`)).items;
    const defaultParameters = { id, number, change, file: "catalogue.csv", version: 2 };
    const idOverrides = {
      ":id/amend": orderedId,
      ":id/file": uploadedRequestId,
      "file/:id": uploadId,
    };
    for (const path of paths) {
      const parameters = {
        ...defaultParameters,
        id: idOverrides[path.split("/").slice(-2).join("/")] ?? id,
      };
      const resolvedPath = path.replaceAll(/:(\w+)/g, (_, name) => parameters[name]);
      times[`GET ${path}`] = await measurePath(stack, resolvedPath + (QUERY_STRINGS[path] ?? ""));
    }
    return times;
  }

  const figures = await measureBothSizes(measureRoutes);
  await stack.close();
  return figures;
}

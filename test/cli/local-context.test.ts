import { expect, test } from "@jest/globals";
import { loadLocalContext } from "../../cli/local/local-context.ts";
import { createWorkspaceDirectory, EXAMPLE_DIRECTORY } from "../support/workspace.ts";

const readContextFromText = async (text: string) =>
  loadLocalContext(await createWorkspaceDirectory({ "cdk.json": text }));

test("start reads only the systems and assistants from cdk.json, and no setting for a remote service", async () => {
  const localContext = { systems: [{ name: "desk" }], assistants: { redirects: [] } };
  const context = { ...localContext, workspace: ".", oidc: {}, traces: "xray" };
  expect(await readContextFromText(`\uFEFF${JSON.stringify({ app: "x", context })}`)).toEqual(
    localContext,
  );
  expect(await readContextFromText("{}")).toEqual({});
  expect(await loadLocalContext(EXAMPLE_DIRECTORY)).toEqual({});
  await expect(readContextFromText("{,}")).rejects.toThrow("cdk.json is not JSON");
});

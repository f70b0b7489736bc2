// Helpers that change the workspace of a running stack.
import { expect } from "@jest/globals";
import { runCli } from "./cli-process.ts";
import type { Client } from "./client.ts";

export function createWorkspaceEditor(stack: Client) {
  const readWorkspaceFile = async (name: string): Promise<string> =>
    (await stack.getJson("/workspace")).files[name];
  const postAction = (person: string, path: string, body = {}) =>
    stack.callApi(person, "POST", `/workspace/${path}`, body);
  return {
    readWorkspaceFile,
    postAction,

    /** Replaces `pattern` in the active version of `file`. `canaryPercent` makes it a canary. */
    editFile: async (
      person: string,
      file: string,
      pattern: string | RegExp,
      replacement: string,
      canaryPercent?: number,
    ) => {
      const path = `/workspace/${file}${canaryPercent ? `?canary=${canaryPercent}` : ""}`;
      return stack.callApi(
        person,
        "PUT",
        path,
        (await readWorkspaceFile(file)).replace(pattern, replacement),
      );
    },

    /** Approves, as the owner, the pending change that a 202 response names. */
    approveChange: async ({ status, body }) => {
      expect({ status, body }).toMatchObject({ status: 202 });
      const approval = await postAction("owner", `changes/${body.change}/approve`);
      expect(approval.body).toMatchObject({ status: "published" });
    },

    runCliAs: async (person: string, ...args: string[]) =>
      runCli(args, {
        COUNTERSIGN_URL: stack.url,
        COUNTERSIGN_TOKEN: await stack.getToken(person),
      }),
  };
}

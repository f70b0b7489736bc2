import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { runCli } from "../support/cli-process.ts";
import {
  appendLine,
  createTempDirectory,
  createWorkspaceDirectory,
  EXAMPLE_DIRECTORY,
} from "../support/workspace.ts";

const NEW_STARTERS_FILE = join(EXAMPLE_DIRECTORY, "requests", "new-starters.json");
const runCheck = (file: string, workspace: string, ...options: string[]) =>
  runCli(["check", file, "--workspace", workspace, ...options]);

async function writeRequestFile(request: object) {
  const path = join(await createTempDirectory(), "request.json");
  await writeFile(path, JSON.stringify(request));
  return path;
}

test("--json prints the drafts, the verdict and the approvers", async () => {
  const { code, stdout } = await runCheck(
    NEW_STARTERS_FILE,
    EXAMPLE_DIRECTORY,
    "--as",
    "requester",
    "--json",
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    drafts: [
      {
        supplier: "alder",
        currency: "EUR",
        lines: [
          { sku: "CHR-100", quantity: "2", unit: "each", unitPrice: "189.00", net: "378.00" },
        ],
        total: "464.94",
      },
      { supplier: "birch", total: "1393.40" },
    ],
    baseNet: "1771.40",
    verdict: { outcome: "pass", findings: [] },
    approvers: [
      { role: "buyer", people: ["buyer-1", "buyer-2"] },
      { role: "manager", people: ["manager"] },
    ],
    questions: [],
  });
});

test("--as is optional", async () => {
  expect(await runCheck(NEW_STARTERS_FILE, EXAMPLE_DIRECTORY)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("2. the requester's manager\n"),
  });
});

test("a blocked request prints its drafts and exits 1, and a request with questions also exits 1", async () => {
  const blockedResult = await runCheck(
    NEW_STARTERS_FILE,
    EXAMPLE_DIRECTORY,
    "--today",
    "2025-01-01",
  );
  expect(blockedResult).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Order to Alder[^]*ENG has no budget for 2025-01-01/),
  });
  const incompleteRequestFile = await writeRequestFile({
    lines: [{ sku: "CHR-100", quantity: 1 }],
  });
  expect(await runCheck(incompleteRequestFile, EXAMPLE_DIRECTORY)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Which cost centre"),
  });
  expect(
    await runCheck(incompleteRequestFile, EXAMPLE_DIRECTORY, "--cost-centre", "OPS"),
  ).toMatchObject({
    code: 0,
  });
});

test.each<[string, () => Promise<string[]>, RegExp]>([
  [
    "a bad field",
    async () => [await writeRequestFile({ lines: [{ sku: "A", quantity: 0 }] }), EXAMPLE_DIRECTORY],
    /request\.json.*lines\[0\]\.quantity/,
  ],
  [
    "a bad row",
    async () => [
      NEW_STARTERS_FILE,
      await createWorkspaceDirectory({
        "catalogue.csv": appendLine("X,Thing,alder,each,free,,,,,,,"),
      }),
    ],
    /catalogue\.csv.*row 15.*price/,
  ],
  [
    "an unknown key",
    async () => [
      NEW_STARTERS_FILE,
      await createWorkspaceDirectory({ "countersign.yaml": appendLine("aprovals: []") }),
    ],
    /countersign\.yaml.*aprovals/,
  ],
  [
    "an unknown person",
    async () => [NEW_STARTERS_FILE, EXAMPLE_DIRECTORY, "--as", "nobody"],
    /nobody is not in people\.csv/,
  ],
  [
    "a wrong date",
    async () => [NEW_STARTERS_FILE, EXAMPLE_DIRECTORY, "--today", "soon"],
    /--today must be a date/,
  ],
])("%s exits 2 and identifies the invalid input", async (_, buildArguments, message) => {
  const [file, workspace, ...options] = await buildArguments();
  expect(await runCheck(file, workspace, ...options)).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { renderDesignDocument } from "../../cli/design/document.ts";
import { TESTS_BY_GUARANTEE } from "../../cli/design/evidence.ts";
import { runCli } from "../support/cli-process.ts";
import { withSettings } from "../support/harness.ts";
import { loadExampleWorkspace } from "../support/workspace.ts";

const ROOT = join(import.meta.dirname, "../..");

test("docs/design.md is what `countersign design --workspace examples/workspace` prints", async () => {
  const { stdout } = await runCli(["design", "--workspace", join(ROOT, "examples/workspace")]);
  expect(readFileSync(join(ROOT, "docs/design.md"), "utf8")).toBe(stdout);
});

test("the document reflects the workspace's settings and escapes Markdown in them", async () => {
  const model = { id: "small", price: { input: 1, output: 5 } };
  const workspace = await loadExampleWorkspace(
    withSettings({
      company: { name: "A|B <img> [x](y)" },
      approvals: [{ role: "finance", above: 750, costCentre: "OPS" }],
      limits: { tokens: { target: 5000, hard: 9000 } },
      models: { intake: { model } },
      rollout: { costCentres: { ops: "shadow" } },
    }),
  );
  const lines = renderDesignDocument(workspace).split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      String.raw`# The design of countersign at A\|B \<img\> \[x\](y)`,
      "| finance | the net is above EUR 750, and a line is for OPS |",
      "| `tokens` | 5,000 | 9,000 |",
      "| OPS | shadow |",
      expect.stringMatching(/^\| intake .* rules, then small /),
      expect.stringContaining("a probability of 74.1%"),
    ]),
  );
});

test("every test file that the document references exists", () => {
  const missingPaths = Object.values(TESTS_BY_GUARANTEE)
    .flat()
    .filter((path) => !existsSync(join(ROOT, "test", path)));
  expect(missingPaths).toEqual([]);
});

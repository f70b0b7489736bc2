import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { addDays, getUtcDate } from "../../lib/values/calendar.ts";
import { runCli } from "../support/cli-process.ts";
import {
  buildEcbFiles,
  buildOfacFiles,
  buildUnFiles,
  generatePartyNames,
  usePublisher,
} from "../support/servers/publisher-server.ts";
import { createWorkspaceDirectory } from "../support/workspace.ts";

const publisher = usePublisher();
const getDateFromToday = (offsetDays: number) => addDays(getUtcDate(), offsetDays);

async function setupWorkspace(extraSettings: string) {
  const line = { description: "Calibration", quantity: 1, unitPrice: 100, currency: "USD" };
  const directory = await createWorkspaceDirectory({
    "countersign.yaml": `company: { name: Example }\ncurrency: EUR\nmirror: ${publisher.url}\n${extraSettings}`,
    "request.json": JSON.stringify({ costCentre: "ENG", supplier: "alder", lines: [line] }),
  });
  const runInWorkspace = (...args: string[]) => runCli([...args, "--workspace", directory]);
  return {
    getSavedPath: (feed: string) => join(directory, "lists", `${feed}.json`),
    runUpdate: (...args: string[]) => runInWorkspace("lists", "update", ...args),
    runCheck: (...args: string[]) =>
      runInWorkspace("check", join(directory, "request.json"), "--json", ...args),
  };
}

test("check and screen use the downloaded lists offline until they are stale", async () => {
  const { runUpdate, runCheck, getSavedPath } = await setupWorkspace(
    "sanctions: [OFAC]\ndailyRates: ecb",
  );
  expect(await runCheck()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(
      "ofac has not been downloaded yet. Run countersign lists update",
    ),
  });

  publisher.files = {
    ...buildOfacFiles(["ALDER OFFICE SUPPLIES LTD"]),
    ...buildEcbFiles(getDateFromToday(0)),
  };
  expect(await runUpdate()).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining("too old"),
  });
  publisher.requestedPaths = [];

  const [freshResult, staleResult, screenResult] = await Promise.all([
    runCheck(),
    runCheck("--today", getDateFromToday(8)),
    runCli(["screen", "Larch Lines", "--list", getSavedPath("ofac")]),
  ]);
  expect(JSON.parse(freshResult.stdout)).toMatchObject({
    baseNet: "80.00",
    verdict: { findings: [{ code: "sanctions-match" }] },
  });
  expect(JSON.parse(staleResult.stdout).verdict.findings).toMatchObject([
    { code: "no-rate" },
    { code: "sanctions-match" },
    { code: "supplier-unverified", message: expect.stringContaining("ofac is 8 days old") },
  ]);
  expect(screenResult.stdout).toContain("Larch Lines: match");
  expect(publisher.requestedPaths).toEqual([]);
});

test("an invalid download keeps the saved list and does not stop other feeds, and a corrupt copy is replaced", async () => {
  const { runUpdate, runCheck, getSavedPath } = await setupWorkspace(
    "sanctions: [un, ofac]\ndailyRates: ecb",
  );
  publisher.files = {
    ...buildUnFiles(generatePartyNames(10)),
    ...buildOfacFiles(generatePartyNames(1)),
  };
  await runUpdate();
  const validCopy = await readFile(getSavedPath("un"), "utf8");
  await writeFile(
    getSavedPath("ofac"),
    (await readFile(getSavedPath("ofac"), "utf8")).slice(0, -9),
  );
  expect((await runCheck()).stderr).toContain("ofac.json is damaged");

  publisher.files = {
    ...buildUnFiles(generatePartyNames(5)),
    ...buildOfacFiles(generatePartyNames(2)),
    ...buildEcbFiles(getDateFromToday(-8)),
  };
  const { code, stdout } = await runUpdate("--json");
  expect([code, ...JSON.parse(stdout)]).toMatchObject([
    1,
    {
      name: "un",
      updated: false,
      error: expect.stringContaining("It has shrunk from 10 entries to 5"),
    },
    { name: "ofac", updated: true, entries: 2 },
    { name: "ecb", updated: true, stale: true },
  ]);
  expect(await readFile(getSavedPath("un"), "utf8")).toBe(validCopy);
  expect((await runUpdate("--force")).stdout).toContain("un: 5 entries");
});

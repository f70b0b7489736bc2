import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { expect, test } from "@jest/globals";

const LIST_ARGS = ["--list", "blocked-parties.csv"];

const runScreen = (...args) =>
  spawnSync(process.execPath, [resolve("bin/countersign.ts"), "screen", ...args], {
    cwd: "examples/workspace",
    encoding: "utf8",
  });

test("a hit is printed with its reason, and exits with 1", () => {
  const { stdout, status } = runScreen("Elmshadow Maritim Trading", ...LIST_ARGS);
  expect(stdout).toContain("Elmshadow Maritim Trading: possible");
  expect(stdout).toContain("Elmshadow Maritime Trading FZE (blocked-parties.csv, B-1)");
  expect(stdout).toContain('"maritim" is spelt like "maritime"');
  expect(status).toBe(1);
});

test("a table is screened in file order, against each list", () => {
  const listArgs = [...LIST_ARGS, "--list", "suppliers.csv"];
  const { stdout } = runScreen("blocked-parties.csv", ...listArgs, "--json");
  expect(JSON.parse(stdout)).toMatchObject([
    { name: "Elmshadow Maritime Trading FZE", result: "match", hits: [{ id: "B-1", score: 1 }] },
    { result: "match", hits: [{ id: "B-2" }] },
  ]);
  expect(runScreen("Alder Office Supplies", ...listArgs).stdout).toContain(
    "(suppliers.csv, alder)",
  );
});

test.each([[["suppliers.csv"]], [["Nordlys A/S"]], [["Osier.com"]], [["Osier.tv", "--name"]]])(
  "%j is clear, and exits with 0",
  (args) => {
    const { stdout, status } = runScreen(...args, ...LIST_ARGS);
    expect(stdout).toContain("0 match, 0 possible");
    expect(status).toBe(0);
  },
);

test.each(["supliers.csv", "vendors.cvs", "suppliers", "data/vendors", " "])(
  '"%s" is not screened as a name',
  (subject) => {
    expect(runScreen(subject, ...LIST_ARGS)).toMatchObject({ stdout: "", status: 2 });
  },
);

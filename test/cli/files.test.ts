import { cp, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadWorkspace, readInputFile } from "../../cli/files.ts";

test("workspace file names are case-insensitive", async () => {
  const directory = await mkdtemp(join(tmpdir(), "workspace-"));
  try {
    await cp("examples/workspace", directory, { recursive: true });
    await rename(join(directory, "suppliers.csv"), join(directory, "Suppliers.CSV"));
    const workspace = await loadWorkspace(directory);
    expect(workspace.suppliers).toContainEqual(expect.objectContaining({ status: "blocked" }));
    expect(workspace).toEqual(await loadWorkspace("examples/workspace"));
  } finally {
    await rm(directory, { recursive: true });
  }
});

test("the error for an invalid path names the path", async () => {
  await expect(readInputFile("nowhere.csv")).rejects.toThrow("nowhere.csv does not exist");
  await expect(readInputFile("examples")).rejects.toThrow("examples is a folder");
  await expect(loadWorkspace("nowhere")).rejects.toThrow("The workspace nowhere does not exist");
  await expect(loadWorkspace("package.json")).rejects.toThrow("is not a folder");
});

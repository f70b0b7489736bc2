// Jest global setup: synthesizes the cloud assembly that all suites share.
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { synthesizeAssembly } from "../../cli/local/assembly.ts";

export default async function setupAssembly() {
  process.env.ASSEMBLY = await synthesizeAssembly();
  // Each run records permissions in its own file, so it is never checked against another's calls.
  process.env.NEEDS = join(await mkdtemp(join(tmpdir(), "countersign-")), "needs.jsonl");
  await writeFile(process.env.NEEDS, "");
}

// Jest global teardown: fails the run if a function made a call that IAM would deny its role.
import { rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { listImplicitPermissions, loadTemplate, readRecordedPermissions } from "./permissions.ts";

const UNUSED_REPORT_PATH = join(import.meta.dirname, "../../../.cache/unused-permissions.txt");

export default async function checkPermissions() {
  const recordedPermissions = readRecordedPermissions();
  await rm(dirname(process.env.NEEDS), { recursive: true });
  if (recordedPermissions.length === 0) return;

  const { IamSimulator } = await import("./iam.ts");
  const template = loadTemplate(process.env.ASSEMBLY);
  const iam = new IamSimulator(template);
  const permissions = [...recordedPermissions, ...listImplicitPermissions(template)];
  await writeFile(UNUSED_REPORT_PATH, `${iam.listUnusedActions(permissions).join("\n")}\n`);
  const denials = await iam.listDenied(permissions);
  if (denials.length > 0)
    throw new Error(
      `On AWS, IAM would deny these calls. Grant them in infra/.\n${denials.join("\n")}`,
    );
  console.error(
    `IAM allows all ${recordedPermissions.length} kinds of call that the functions made.`,
  );
}

// Runs cfn-lint and asl-validator on the template that `cdk deploy` would send.
import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Runtime } from "@aws-sdk/client-lambda";
import { beforeAll, describe, expect, test } from "@jest/globals";
import validate from "asl-validator";
import { loadTemplate } from "../support/iam/permissions.ts";
import { createTempDirectory, EXAMPLE_DIRECTORY, ROOT } from "../support/workspace.ts";
import { ensurePythonEnvironment, INSTALL_TIMEOUT_MS } from "./python.ts";

/** CDK writes a `DependsOn` for each function's role, which its `GetAtt` implies already. */
const REDUNDANT_DEPENDENCY_RULE = "W3005";

/** cfn-lint 1.47's schema predates this runtime, so it is added as the Lambda SDK names it. */
const SCHEMA_OVERRIDE = {
  Patches: {
    "AWS::Lambda::Function": [
      { op: "add", path: "/properties/Runtime/enum/-", value: Runtime.nodejs26x },
    ],
  },
};

let python: string;

/** Returns the rule ID and message of each finding. */
async function runCfnLint(template: object): Promise<string[]> {
  const directory = await createTempDirectory();
  const file = join(directory, "template.json");
  const overrideFile = join(directory, "override.json");
  await writeFile(overrideFile, JSON.stringify(SCHEMA_OVERRIDE));
  await writeFile(file, JSON.stringify(template));
  const pythonArgs = ["-W", "ignore", "-c", "from cfnlint.runner import main; main()"];
  const options = [
    "--format",
    "json",
    "--ignore-checks",
    REDUNDANT_DEPENDENCY_RULE,
    "--override-spec",
    overrideFile,
    "--template",
    file,
  ];
  const { stdout, stderr } = await new Promise<{ stdout: string; stderr: string }>((resolve) =>
    execFile(python, [...pythonArgs, ...options], (_, stdout, stderr) =>
      resolve({ stdout, stderr }),
    ),
  );
  if (!stdout) throw new Error(`cfn-lint did not run: ${stderr}`);
  return JSON.parse(stdout).map(({ Rule, Message }) => `${Rule.Id} ${Message}`);
}

/** Skips bundling, which takes most of the time and whose output no checker reads. */
async function synthesizeTemplate(context: object) {
  const directory = await createTempDirectory();
  const cdkConfig = JSON.parse(await readFile(join(ROOT, "cdk.json"), "utf8"));
  const env = {
    CDK_OUTDIR: directory,
    CDK_CONTEXT_JSON: JSON.stringify({
      ...cdkConfig.context,
      "aws:cdk:bundling-stacks": [],
      ...context,
    }),
    AWS_EC2_METADATA_DISABLED: "true",
  };
  await promisify(execFile)(process.execPath, [join(ROOT, "bin", "app.ts")], { cwd: ROOT, env });
  return readTemplateJson(directory);
}

const readTemplateJson = async (directory: string) =>
  JSON.parse(await readFile(join(directory, "Countersign.template.json"), "utf8"));

describe("cfn-lint", () => {
  beforeAll(
    async () => void (python = await ensurePythonEnvironment("cfn-lint==1.47.1")),
    INSTALL_TIMEOUT_MS,
  );

  test("finds nothing in the template that the other suites run", async () => {
    expect(await runCfnLint(await readTemplateJson(process.env.ASSEMBLY as string))).toEqual([]);
  });

  test("finds nothing in a first deployment with a company's sign-in, another system and X-Ray", async () => {
    const oidc = { issuer: "https://id.example", clientId: "purchasing", secretName: "oidc" };
    const systems = [{ name: "reports", actsAs: "auditor" }];
    const template = await synthesizeTemplate({
      workspace: EXAMPLE_DIRECTORY,
      oidc,
      systems,
      traces: "xray",
    });
    expect(JSON.stringify(template)).toContain("AWS::CloudFormation::CustomResource");
    expect(await runCfnLint(template)).toEqual([]);
  });

  test("finds an out-of-range Lambda timeout and an unresolved reference", async () => {
    const template = await readTemplateJson(process.env.ASSEMBLY as string);
    const { Properties } = Object.values<any>(template.Resources).find(
      ({ Type }) => Type === "AWS::Lambda::Function",
    );
    Properties.Timeout = 9000;
    Properties.Environment.Variables.TABLE = { Ref: "NoSuchTable" };
    const findings = (await runCfnLint(template)).join("\n");
    expect(findings).toMatch(/^E\d+ 9000 is greater/m);
    expect(findings).toMatch(/^E\d+ 'NoSuchTable'/m);
  });
});

describe("asl-validator", () => {
  const [{ properties }] = loadTemplate(process.env.ASSEMBLY as string).listResources<any>(
    "AWS::StepFunctions::StateMachine",
  );

  test("finds nothing in the state machine", () => {
    expect(validate(JSON.parse(properties.DefinitionString))).toMatchObject({
      isValid: true,
      errors: [],
    });
  });

  test.each([
    ["Next", "Nowhere", "MISSING_TRANSITION_TARGET"],
    ["Variable", "no path", "SCHEMA_VALIDATION_FAILED"],
  ])("finds a %s of %j", (field, invalidValue, code) => {
    const { errors } = validate(
      JSON.parse(properties.DefinitionString, (key, value) =>
        key === field ? invalidValue : value,
      ),
    );
    expect(errors.map((error) => error["Error code"])).toContain(code);
  });
});

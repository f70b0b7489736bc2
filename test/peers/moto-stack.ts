// A local runtime whose state machine runs on moto instead of our interpreter.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SFN } from "@aws-sdk/client-sfn";
import { afterAll, beforeAll } from "@jest/globals";
import { ACCOUNT } from "../../infra/local/template.ts";
import { getAwsConfig } from "../support/faults.ts";
import { type Stack, useStack } from "../support/stack.ts";
import { createTempDirectory } from "../support/workspace.ts";
import { ensurePythonEnvironment, INSTALL_TIMEOUT_MS } from "./python.ts";

const MOTO_PACKAGES = [
  "moto==5.1.22",
  "flask",
  "flask-cors",
  "jsonpath-ng",
  "antlr-python-runtime",
];
const TEMPLATE_FILE = "Countersign.template.json";

export interface Moto {
  sfn: SFN;
  stateMachineArn: string;
  definition: string;
}

/** Returns a copy of `assembly` whose functions call Step Functions at `url`. */
async function redirectAssembly(assembly: string, url: string) {
  const directory = await createTempDirectory();
  for (const name of await readdir(assembly))
    if (name !== TEMPLATE_FILE) await symlink(join(assembly, name), join(directory, name));
  const template = JSON.parse(await readFile(join(assembly, TEMPLATE_FILE), "utf8"));
  for (const { Type, Properties } of Object.values<any>(template.Resources))
    if (Type === "AWS::Lambda::Function")
      Properties.Environment.Variables.AWS_ENDPOINT_URL_SFN = url;
  await writeFile(join(directory, TEMPLATE_FILE), JSON.stringify(template));
  return directory;
}

export function useStackOnMoto(): { stack: Stack; moto: Moto } {
  const assembly = process.env.ASSEMBLY as string;
  const moto = {} as Moto;
  let server: ChildProcess | undefined;
  let url: string;

  beforeAll(async () => {
    const python = await ensurePythonEnvironment(...MOTO_PACKAGES);
    server = spawn(python, [join(import.meta.dirname, "moto_server.py")], {
      env: {
        MOTO_ACCOUNT_ID: ACCOUNT,
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_CONFIG_FILE: devNull,
        AWS_SHARED_CREDENTIALS_FILE: devNull,
      },
      stdio: ["pipe", "pipe", "inherit"],
    });
    const exitPromise = once(server, "exit").then(() => []);
    [url] = await Promise.race([once(createInterface(server.stdout!), "line"), exitPromise]);
    if (!url) throw new Error("moto exited before printing its URL. See its stderr above.");
    process.env.ASSEMBLY = await redirectAssembly(assembly, url);
  }, INSTALL_TIMEOUT_MS);

  const stack = useStack();

  beforeAll(async () => {
    process.env.ASSEMBLY = assembly;
    const { endpoint, template } = stack.runtime;
    server?.stdin?.write(`${new URL(endpoint).port}\n`);
    const [{ id: name, properties }] = template.listResources<any>(
      "AWS::StepFunctions::StateMachine",
    );
    const definition = properties.DefinitionString;
    const sfn = new SFN({ ...getAwsConfig(stack), endpoint: url });
    const roleArn = `arn:aws:iam::${ACCOUNT}:role/${properties.RoleArn}`;
    const { stateMachineArn } = await sfn.createStateMachine({ name, definition, roleArn });
    Object.assign(moto, { sfn, stateMachineArn, definition });
  });
  afterAll(() => {
    moto.sfn?.destroy();
    server?.kill();
  });
  return { stack, moto };
}

import { App } from "aws-cdk-lib";
import { CountersignStack } from "../infra/stack.ts";
import { loadWorkspace } from "./files.ts";

/** Synthesizes the CDK app, with the workspace directory that the context `workspace` names. */
export async function synthesizeApp(): Promise<void> {
  const app = new App();
  const directory = app.node.tryGetContext("workspace") as string | undefined;
  new CountersignStack(app, "Countersign", {
    workspace: directory ? await loadWorkspace(directory) : undefined,
  });
  app.synth();
}

// The construct for a team's own CDK app. index.d.ts declares its public interface.
import { spawnSync } from "node:child_process";
import { Stack } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { InvalidInputError } from "../contracts/invalid-input.ts";
import type { Workspace } from "../contracts/workspace/workspace.ts";
import { Deployment } from "./deployment.ts";
import type { Countersign as Declared, CountersignProps } from "./index.js";
import { buildNodeArguments } from "./package/strip-types.js";

/** Loads the workspace in a child process, because a constructor can't await the file readers. */
function loadWorkspaceSync(directory: string): Workspace {
  const { status, stdout, stderr, error } = spawnSync(
    process.execPath,
    [...buildNodeArguments("print-workspace.ts"), directory],
    { encoding: "utf8", maxBuffer: Infinity },
  );
  if (status !== 0) throw error ?? new InvalidInputError(stderr.trim());
  return JSON.parse(stdout) as Workspace;
}

export class Countersign extends Deployment implements Declared {
  constructor(scope: Construct, id: string, props: CountersignProps) {
    const { workspace, reserveConcurrency, context, secretsPrefix, ...networkProps } = props;
    super(scope, id, {
      ...networkProps,
      workspace: loadWorkspaceSync(workspace),
      // The host stack may have its own secret named STACK/slack,
      // which this construct must not read.
      secretsPrefix: secretsPrefix ?? `${Stack.of(scope).stackName}/countersign/`,
      context: { ...context, ...(reserveConcurrency !== undefined && { reserveConcurrency }) },
    });
  }
}

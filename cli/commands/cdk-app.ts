import { Command } from "commander";
import { InvalidInputError } from "../../contracts/invalid-input.ts";

async function runCdkApp(): Promise<void> {
  if (!process.env.CDK_OUTDIR)
    throw new InvalidInputError(
      'The CDK runs this. Run "npx aws-cdk deploy" in the folder with cdk.json.',
    );
  const { synthesizeApp } = await import("../synthesize-app.ts");
  await synthesizeApp();
}

export const cdkAppCommand = new Command("cdk-app")
  .description("the CDK app, which the cdk.json that init writes points at")
  .action(runCdkApp);

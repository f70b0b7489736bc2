// The CDK app: `cdk deploy -c workspace=DIR`.
import { exitOnCommandError } from "../cli/command-error.ts";
import { synthesizeApp } from "../cli/synthesize-app.ts";

await synthesizeApp().catch(exitOnCommandError);

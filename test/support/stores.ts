// Points the store modules at a running stack, to seed data that would be slow to create by API.
import type { Runtime } from "../../infra/local/runtime.ts";
import { REGION } from "../../infra/local/template.ts";

export async function connectStores({ template, endpoint }: Runtime) {
  const environments = template
    .listResources<any>("AWS::Lambda::Function")
    .map(({ properties }) => properties.Environment.Variables)
    .filter(({ POWERTOOLS_SERVICE_NAME: name }) => name === "console" || name === "orchestrator");
  Object.assign(process.env, ...environments, {
    AWS_REGION: REGION,
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: "local",
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_EC2_METADATA_DISABLED: "true",
  });
  // The modules' clients read these variables once, so they must be imported afterwards.
  return {
    ...(await import("../../lib/stores/deliveries.ts")),
    ...(await import("../../lib/stores/history.ts")),
    ...(await import("../../lib/stores/orders.ts")),
    ...(await import("../../lib/stores/summaries.ts")),
  };
}

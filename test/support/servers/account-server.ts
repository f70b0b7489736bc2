// A fake server for the AWS account APIs that `countersign doctor` reads, each on its own protocol.
// It forwards Lambda's Invoke to the local runtime.
import { Hono } from "hono";
import type { Runtime } from "../../../infra/local/runtime.ts";
import { startLoopbackServer } from "../../functions/tools/erp/test-server.ts";

export const HAIKU_MODEL_ID = "anthropic.claude-haiku-5-5";

export const createHealthyAccount = () => ({
  concurrency: { ConcurrentExecutions: 1000, UnreservedConcurrentExecutions: 700 },
  /** Mutates the template properties that GetFunction reports for the function `service`. */
  functions: (_service: string, _properties: any): unknown => undefined,
  ses: { ProductionAccessEnabled: true, SendingEnabled: true },
  identities: { "firm.ie": true } as Record<string, boolean>,
  agreement: "AVAILABLE",
  quotas: { tokens: 5_000_000, requests: 1000 } as Record<string, number>,
  /** Request paths that respond with AccessDeniedException. */
  denied: [] as string[],
});

const createErrorResponse = (status: number, type: string) =>
  Response.json({ message: `Scripted ${type}` }, { status, headers: { "X-Amzn-ErrorType": type } });

const createXmlResponse = (body: string, status = 200) =>
  new Response(body, { status, headers: { "Content-Type": "text/xml" } });

/** Returns `env`, which points the AWS SDK at the server, and a log of the calls received. */
export async function startAccountServer(
  runtime: Runtime,
  account: ReturnType<typeof createHealthyAccount>,
) {
  const functions = runtime.template.listResources<any>("AWS::Lambda::Function");
  const receivedCalls: string[] = [];

  function listStackResources(form: URLSearchParams) {
    if (form.get("StackName") !== "Countersign")
      return createXmlResponse(
        "<ErrorResponse><Error><Code>ValidationError</Code><Message>Stack does not exist</Message></Error></ErrorResponse>",
        400,
      );
    const isFirstPage = !form.has("NextToken");
    const members = (isFirstPage ? functions.slice(0, 5) : functions.slice(5)).map(
      ({ id }) =>
        `<member><ResourceType>AWS::Lambda::Function</ResourceType><PhysicalResourceId>${id}</PhysicalResourceId></member>`,
    );
    return createXmlResponse(
      `<ListStackResourcesResponse><ListStackResourcesResult><StackResourceSummaries>${members.join("")}</StackResourceSummaries>` +
        `${isFirstPage ? "<NextToken>2</NextToken>" : ""}</ListStackResourcesResult></ListStackResourcesResponse>`,
    );
  }

  const listQuotas = () =>
    Object.entries(account.quotas).flatMap(([unit, Value]) => {
      const name = `model inference ${unit} per minute for Anthropic Claude Haiku 5.5`;
      return [
        { QuotaName: `Cross-region ${name}`, QuotaCode: "L-OTHER", Value: 1 },
        { QuotaName: `Global cross-region ${name} 1M Context Length`, QuotaCode: "L-1M", Value: 1 },
        { QuotaName: `Global cross-Region ${name} V1`, QuotaCode: `L-${unit}`, Value },
      ];
    });

  const app = new Hono()
    .use(async (c, next) => {
      receivedCalls.push(`${c.req.method} ${c.req.path}`);
      const isSigned = c.req.header("Authorization")?.startsWith("AWS4-HMAC-SHA256");
      return isSigned && !account.denied.includes(c.req.path)
        ? next()
        : createErrorResponse(403, "AccessDeniedException");
    })
    .post("/", async (c) =>
      c.req.header("X-Amz-Target")?.endsWith(".ListServiceQuotas")
        ? c.json({ Quotas: listQuotas() })
        : listStackResources(new URLSearchParams(await c.req.text())),
    )
    .get("/2016-08-19/account-settings", (c) => c.json({ AccountLimit: account.concurrency }))
    .get("/2015-03-31/functions/:name", (c) => {
      const properties = structuredClone(
        functions.find(({ id }) => id === c.req.param("name"))?.properties,
      );
      account.functions(properties.Environment.Variables.POWERTOOLS_SERVICE_NAME, properties);
      const { Environment, ReservedConcurrentExecutions } = properties;
      return c.json({
        Configuration: { Environment },
        Concurrency: { ReservedConcurrentExecutions },
      });
    })
    .post("/2015-03-31/functions/:name/invocations", async (c) => {
      const body = await c.req.text();
      receivedCalls.push(`tool ${JSON.parse(JSON.parse(body).body).params?.name}`);
      const headers = { Authorization: String(c.req.header("Authorization")) };
      const response = await fetch(runtime.endpoint + c.req.path, {
        method: "POST",
        headers,
        body,
      });
      return c.body(await response.text());
    })
    .get("/v2/email/account", (c) => c.json(account.ses))
    .get("/v2/email/identities/:name", (c) => {
      const VerifiedForSendingStatus = account.identities[c.req.param("name")];
      return VerifiedForSendingStatus === undefined
        ? createErrorResponse(404, "NotFoundException")
        : c.json({ VerifiedForSendingStatus });
    })
    .get(`/inference-profiles/global.${HAIKU_MODEL_ID}`, (c) =>
      c.json({
        models: ["", "us-east-1"].map((region) => ({
          modelArn: `arn:aws:bedrock:${region}::foundation-model/${HAIKU_MODEL_ID}`,
        })),
      }),
    )
    .get(`/foundation-models/${HAIKU_MODEL_ID}`, (c) =>
      c.json({
        modelDetails: {
          providerName: "Anthropic",
          modelName: "Claude Haiku 5.5",
          inferenceTypesSupported: ["INFERENCE_PROFILE"],
        },
      }),
    )
    .get(`/foundation-model-availability/${HAIKU_MODEL_ID}`, (c) =>
      c.json({
        agreementAvailability: { status: account.agreement },
        authorizationStatus: "AUTHORIZED",
        entitlementAvailability: "AVAILABLE",
        regionAvailability: "AVAILABLE",
      }),
    )
    .notFound(() => createErrorResponse(404, "ResourceNotFoundException"));

  const url = await startLoopbackServer(app.fetch);
  const services = ["CLOUDFORMATION", "LAMBDA", "SESV2", "SERVICE_QUOTAS", "BEDROCK"];
  const env = {
    AWS_ENDPOINT_URL: runtime.endpoint,
    ...Object.fromEntries(services.map((service) => [`AWS_ENDPOINT_URL_${service}`, url])),
    AWS_ACCESS_KEY_ID: "operator",
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  return { env, receivedCalls, url };
}

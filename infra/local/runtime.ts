// Runs the synthesized stack on this machine. No part of the stack has a second implementation.
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { computeDigest } from "../../contracts/digest.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { Clock } from "./clock.ts";
import { openRuntimeDatabase, readRuntimeValue, writeRuntimeValue } from "./database.ts";
import { createTables, openDynamoDb } from "./dynamodb.ts";
import { createInvokeListener, createJsonListener, routeByService } from "./endpoint.ts";
import { EventBridge } from "./events.ts";
import { openFauxqs } from "./fauxqs.ts";
import { createGatewayApp } from "./gateway.ts";
import { loadOrCreateKey } from "./keys.ts";
import { openKms } from "./kms.ts";
import { type Interceptor, LambdaHost } from "./lambda.ts";
import { listenOnLoopback } from "./loopback.ts";
import { createMailViewerApp } from "./mail-viewer.ts";
import { createPeopleLoader } from "./people.ts";
import { startPollers } from "./pollers.ts";
import { createPublicS3App, expireUploads } from "./public-s3.ts";
import { withPayloadLimit } from "./quotas.ts";
import { createSecretsManager } from "./secrets.ts";
import { Ses } from "./ses.ts";
import { createIdentityProvider } from "./sign-in.ts";
import { StepFunctions } from "./step-functions.ts";
import { buildQueuePath, S3_PATH, Template } from "./template.ts";
import { UserPool } from "./user-pool.ts";

export interface RuntimeOptions {
  /** The output directory of `cdk synth`. */
  assembly: string;
  data: string;
  port: number;
  workspace: Workspace;
  intercept?: Interceptor;
  /** Lets a restarted runtime continue from the time to which an earlier one was advanced. */
  clock?: Clock;
}

export interface Runtime {
  url: string;
  /** The AWS SDK endpoint of the emulators. */
  endpoint: string;
  template: Template;
  clock: Clock;
  userPool: UserPool;
  /** Publishes `workspace`, unless it equals the one that this runtime last published. */
  publishWorkspace(workspace: Workspace): Promise<void>;
  /** Loads the functions that a catalogue request invokes, before their first invocation. */
  warmFunctions(): Promise<void>;
  close(): Promise<void>;
}

const HOT_PATH_SERVICES =
  "api approvals orchestrator intake research policy contrarian console order erp".split(" ");

/** Allows only the pages' own styles, and forbids framing. */
const CONTENT_SECURITY_POLICY =
  "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

export async function startRuntime({
  assembly,
  data: dataDirectory,
  port,
  intercept,
  workspace,
  clock = new Clock(),
}: RuntimeOptions): Promise<Runtime> {
  const database = openRuntimeDatabase(dataDirectory);
  const site = await listenOnLoopback(port);
  const aws = await listenOnLoopback(0);
  const template = new Template(assembly, { site: site.url, aws: aws.url });
  const log = createWriteStream(join(dataDirectory, "functions.log"));
  const shutdownController = new AbortController();

  const lambda = new LambdaHost({ template, endpoint: aws.url, clock, log, intercept });
  const [fauxqs, kms, tokenKey] = await Promise.all([
    openFauxqs(dataDirectory, template, aws.url),
    openKms(template, database),
    loadOrCreateKey(database, "signing key"),
  ]);
  const ses = new Ses(database, site.url);
  const userPool = new UserPool(clock);
  const bus = new EventBridge({
    template,
    database,
    clock,
    deliverEvent(target, event) {
      const text = JSON.stringify(event);
      if (target.startsWith("arn:aws:sns:")) return fauxqs.publishMessage(target, text);
      if (target.startsWith("arn:aws:lambda:")) return lambda.invokeFunction(target, event);
      return fauxqs.callSqs("SendMessage", { QueueUrl: buildQueuePath(target), MessageBody: text });
    },
  });
  const stepFunctions = new StepFunctions({
    template,
    database,
    clock,
    invokeFunction: (name, event) => lambda.invokeFunction(name, event),
    sendMessage: (QueueUrl, MessageBody) =>
      fauxqs.callSqs("SendMessage", { QueueUrl, MessageBody }),
    putEvent: (entry) => void bus.publishEvent(entry),
  });
  aws.setListener(
    routeByService({
      dynamodb: openDynamoDb(database),
      s3: fauxqs.listener,
      sqs: fauxqs.listener,
      sns: fauxqs.listener,
      ses: ses.listener,
      lambda: withPayloadLimit(createInvokeListener(lambda)),
      states: createJsonListener(stepFunctions),
      events: createJsonListener(bus),
      kms: createJsonListener(kms),
      "cognito-idp": createJsonListener(userPool),
      secretsmanager: createJsonListener(createSecretsManager(join(dataDirectory, "secrets.json"))),
    }),
  );

  async function publishWorkspace(newWorkspace: Workspace): Promise<void> {
    if (readRuntimeValue(database, "published") === computeDigest(newWorkspace)) return;
    const source = { Bucket: "deployment", Key: "workspace.json" };
    fauxqs.putObject(source.Bucket, source.Key, JSON.stringify(newWorkspace));
    await lambda.invokeFunction("publish", {
      RequestType: "Update",
      ResourceProperties: { ...source, Replace: "true" },
    });
    writeRuntimeValue(database, "published", computeDigest(newWorkspace));
  }

  await createTables(template, aws.url);
  await publishWorkspace(workspace);
  stepFunctions.resumeExecutions();
  startPollers({ template, fauxqs, lambda, clock, signal: shutdownController.signal });
  bus.startDelivery();
  expireUploads(fauxqs, clock);

  const identity = createIdentityProvider({
    template,
    key: tokenKey,
    clock,
    site: site.url,
    loadPeople: createPeopleLoader(template, aws.url, fauxqs),
  });
  const app = new Hono()
    .use(
      "/local/*",
      (c, next) => (c.header("Content-Security-Policy", CONTENT_SECURITY_POLICY), next()),
    )
    .route("/local", identity.routes)
    // MCP clients try these first. On AWS they are on Cognito's address, and not the console's.
    .get("/.well-known/:document/local/sign-in", (c) => c.notFound())
    .route("/local", createMailViewerApp(ses))
    .route(S3_PATH, createPublicS3App(fauxqs, clock))
    .route("/", createGatewayApp(template, lambda, identity.verifyToken, clock));
  site.setListener(getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  async function closeRuntime(): Promise<void> {
    shutdownController.abort();
    clock.stopTimers();
    stepFunctions.close();
    await lambda.close();
    site.close();
    aws.close();
    await fauxqs.close();
    database.close();
    log.end();
  }
  return {
    url: site.url,
    endpoint: aws.url,
    template,
    clock,
    userPool,
    publishWorkspace,
    warmFunctions: () => lambda.warmFunctions(HOT_PATH_SERVICES),
    close: closeRuntime,
  };
}

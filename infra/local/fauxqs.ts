// Emulates SQS, S3 and SNS with fauxqs. Its own start-up listens on every network interface, so
// this module assembles it from unexported internals.
// package.json therefore pins its exact version.
import type { DatabaseSync } from "node:sqlite";
import { buildApp } from "fauxqs";
import type { Listener } from "./loopback.ts";
import { buildArn, buildQueuePath, REGION, type Template } from "./template.ts";

type Stores = Required<NonNullable<NonNullable<Parameters<typeof buildApp>[0]>["stores"]>>;
type Persistence = NonNullable<Stores["sqsStore"]["persistence"]>;

interface FauxqsInternals {
  PersistenceManager: new (directory: string) => Persistence;
  SqsStore: new () => Stores["sqsStore"];
  SnsStore: new () => Stores["snsStore"];
  S3Store: new () => Stores["s3Store"];
}

const importInternals = (file: string): Promise<FauxqsInternals> =>
  import(new URL(file, import.meta.resolve("fauxqs")).href);

interface QueueProperties {
  VisibilityTimeout?: number;
  MessageRetentionPeriod?: number;
  RedrivePolicy?: object;
}

export interface Fauxqs {
  listener: Listener;
  /** Calls an SQS action in process, without a socket. */
  callSqs: <Output>(action: string, input: object) => Promise<Output>;
  s3: Stores["s3Store"];
  publishMessage(topic: string, message: string): Promise<void>;
  putObject(bucket: string, key: string, text: string): void;
  getObject(bucket: string, key: string): string;
  close(): Promise<void>;
}

/** Loads the state in `directory`, and creates the template's queues, buckets and topics. */
export async function openFauxqs(
  directory: string,
  template: Template,
  endpoint: string,
): Promise<Fauxqs> {
  const persistence = new (await importInternals("persistence.js")).PersistenceManager(directory);
  // `NORMAL` survives a process kill. Syncing to disk for every message would block the runtime.
  (Reflect.get(persistence, "db") as DatabaseSync).exec("PRAGMA synchronous = NORMAL");
  const sqsStore = new (await importInternals("sqs/sqsStore.js")).SqsStore();
  const snsStore = new (await importInternals("sns/snsStore.js")).SnsStore();
  const s3Store = new (await importInternals("s3/s3Store.js")).S3Store();
  persistence.load(sqsStore, snsStore, s3Store);
  for (const store of [sqsStore, snsStore, s3Store, ...sqsStore.allQueues()])
    store.persistence = persistence;

  // Requeues the messages that were in flight when the previous run ended. fauxqs fails on a
  // visibility timeout of exactly 0.
  for (const queue of sqsStore.allQueues()) {
    for (const receipt of queue.inflightMessages.keys()) queue.changeVisibility(receipt, 0.001);
  }
  for (const { id, properties } of template.listResources<QueueProperties>("AWS::SQS::Queue")) {
    const { VisibilityTimeout, MessageRetentionPeriod, RedrivePolicy } = properties;
    const definedAttributes = Object.entries({
      VisibilityTimeout,
      MessageRetentionPeriod,
      RedrivePolicy,
    }).filter(([, value]) => value);
    const attributes = Object.fromEntries(
      definedAttributes.map(([name, value]) => [name, JSON.stringify(value)]),
    );
    if (!sqsStore.getQueueByName(id))
      sqsStore.createQueue(id, endpoint + buildQueuePath(id), buildArn("sqs", id), attributes);
  }
  for (const { id } of template.listResources("AWS::S3::Bucket"))
    s3Store.createBucket(id.toLowerCase());
  for (const { id } of template.listResources("AWS::SNS::Topic"))
    snsStore.createTopic(id, undefined, undefined, REGION);

  const app = buildApp({ logger: false, stores: { sqsStore, snsStore, s3Store } });
  await app.ready();
  async function injectRequest(headers: Record<string, string>, payload: string): Promise<string> {
    const { statusCode, body } = await app.inject({ method: "POST", url: "/", headers, payload });
    if (statusCode !== 200) throw new Error(body);
    return body;
  }

  return {
    listener: (request, response) => app.routing(request, response),
    s3: s3Store,
    async callSqs(action, input) {
      const headers = {
        "content-type": "application/x-amz-json-1.0",
        "x-amz-target": `AmazonSQS.${action}`,
      };
      return JSON.parse(await injectRequest(headers, JSON.stringify(input)));
    },
    async publishMessage(TopicArn, Message) {
      const form = new URLSearchParams({ Action: "Publish", TopicArn, Message });
      await injectRequest({ "content-type": "application/x-www-form-urlencoded" }, form.toString());
    },
    putObject(bucket, key, text) {
      s3Store.createBucket(bucket);
      s3Store.putObject(bucket, key, Buffer.from(text));
    },
    getObject: (bucket, key) => s3Store.getObject(bucket, key).body.toString(),
    async close() {
      await app.close();
      persistence.close();
    },
  };
}

import { Duration, RemovalPolicy } from "aws-cdk-lib";
import {
  type Attribute,
  AttributeType,
  BillingMode,
  ProjectionType,
  Table,
  TableEncryption,
} from "aws-cdk-lib/aws-dynamodb";
import { BlockPublicAccess, Bucket, BucketEncryption } from "aws-cdk-lib/aws-s3";
import { Construct } from "constructs";
import {
  getTableVariableName,
  type KeySchema,
  NUMERIC_KEYS,
  STAGED_TABLES_PREFIX,
  type StoreName,
  stores,
  type StoreSpec,
} from "../contracts/storage/stores.ts";
import type { Service } from "./service.ts";

const TASK_RETENTION = Duration.days(90);
/** Longer than anyone keeps a preview open. */
const STAGED_TABLE_RETENTION = Duration.days(30);
/** Equals DynamoDB's point-in-time recovery window. */
const VERSION_RETENTION = Duration.days(35);

const toAttribute = (name: string): Attribute => ({
  name,
  type: NUMERIC_KEYS.includes(name) ? AttributeType.NUMBER : AttributeType.STRING,
});

const toKeySchema = ({
  partition,
  sort,
}: KeySchema): { partitionKey: Attribute; sortKey?: Attribute } => ({
  partitionKey: toAttribute(partition),
  sortKey: sort === undefined ? undefined : toAttribute(sort),
});

const storeSpecs = Object.entries(stores) as [StoreName, StoreSpec][];

/**
 * A table for each store, and one bucket with a prefix for each.
 * All are retained when the stack is deleted.
 */
export class Stores extends Construct {
  readonly #tables: Record<StoreName, Table>;
  readonly bucket = new Bucket(this, "Objects", {
    encryption: BucketEncryption.S3_MANAGED,
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    enforceSSL: true,
    versioned: true,
    // Retained even after a failed first deployment,
    // because a non-empty bucket would block the rollback.
    removalPolicy: RemovalPolicy.RETAIN,
    // S3's older lifecycle format rejects two rules of the same kind with overlapping prefixes.
    lifecycleRules: [
      {
        prefix: "tasks/",
        expiration: TASK_RETENTION,
        noncurrentVersionExpiration: Duration.days(1),
      },
      { prefix: STAGED_TABLES_PREFIX, expiration: STAGED_TABLE_RETENTION },
      ...storeSpecs
        .filter(([, { objects }]) => objects)
        .map(([name]) => ({ prefix: `${name}/`, noncurrentVersionExpiration: VERSION_RETENTION })),
    ],
  });

  constructor(scope: Construct, id: string) {
    super(scope, id);
    const tables = storeSpecs.map(([name, spec]) => [name, this.#createTable(name, spec)]);
    this.#tables = Object.fromEntries(tables) as Record<StoreName, Table>;
  }

  #createTable(name: string, spec: StoreSpec): Table {
    const table = new Table(this, name, {
      ...toKeySchema(spec),
      timeToLiveAttribute: spec.expires,
      billingMode: BillingMode.PAY_PER_REQUEST,
      encryption: TableEncryption.AWS_MANAGED,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    for (const [indexName, keys] of Object.entries(spec.indexes ?? {})) {
      table.addGlobalSecondaryIndex({
        indexName,
        ...toKeySchema(keys),
        projectionType: ProjectionType.KEYS_ONLY,
      });
    }
    return table;
  }

  /** Never grants Scan, because no page or sweep may depend on the size of a table. */
  grantRead(service: Service, ...names: StoreName[]): void {
    for (const name of names) {
      const { tableName, tableArn } = this.#tables[name];
      const { indexes, objects, readWith }: StoreSpec = stores[name];
      service.addEnvironment(getTableVariableName(name), tableName);
      service.allowActions(
        ["dynamodb:BatchGetItem", "dynamodb:Query"],
        [tableArn, ...Object.keys(indexes ?? {}).map((index) => `${tableArn}/index/${index}`)],
      );
      if (objects) this.grantObjects(service, `${name}/`, "s3:GetObject");
      if (readWith) this.grantRead(service, readWith as StoreName);
    }
  }

  /** Grants `service` read and write access to every store whose only writer is `writer`. */
  grantWriter(service: Service, writer: string): void {
    for (const [name, { writer: storeWriter, changes = [], objects }] of storeSpecs) {
      if (storeWriter !== writer) continue;
      this.grantRead(service, name);
      service.allowActions(
        ["PutItem", ...changes].map((action) => `dynamodb:${action}`),
        [this.#tables[name].tableArn],
      );
      if (objects) this.grantObjects(service, `${name}/`, "s3:PutObject");
    }
  }

  grantObjects(
    service: Service,
    prefix: string,
    ...actions: ("s3:GetObject" | "s3:PutObject")[]
  ): void {
    service.addEnvironment("OBJECTS_BUCKET", this.bucket.bucketName);
    service.allowActions(actions, [this.bucket.arnForObjects(`${prefix}*`)]);
  }
}

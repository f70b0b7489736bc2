// Reads a synthesized template, and resolves its references to local values.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RESOURCE_SERVER } from "../../contracts/api/sign-in.ts";

export const ACCOUNT = "000000000000";
export const REGION = "us-east-1";

export const buildArn = (service: string, resource: string): string =>
  `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

/** Returns the path of a queue's URL, relative to the emulators' endpoint. */
export const buildQueuePath = (reference: string): string =>
  `/${ACCOUNT}/${parseLogicalId(reference)}`;

/** The dummy key that every local client signs with. */
export const SECRET_KEY = "local";

/** The secret is predictable on purpose: locally, anyone can obtain any user's token. */
export const buildClientSecret = (clientId: string): string => `secretOf${clientId}`;

export interface Resource<Properties> {
  /** The logical id, which is also the resource's local name. */
  id: string;
  properties: Properties;
}

export interface Addresses {
  /** The URL at which users reach the stack. */
  site: string;
  /** The URL at which functions reach the emulators. */
  aws: string;
}

type AttributeResolver = (id: string, addresses: Addresses) => Record<string, string>;

/** The `Ref` and `Fn::GetAtt` values of each emulated type. `Ref` defaults to the logical id. */
const EMULATED_TYPES: Record<string, AttributeResolver> = {
  "AWS::ApiGatewayV2::Api": (_, { site }) => ({ ApiEndpoint: site }),
  "AWS::ApiGatewayV2::Authorizer": () => ({}),
  "AWS::ApiGatewayV2::Integration": () => ({}),
  "AWS::ApiGatewayV2::Route": () => ({}),
  "AWS::Cognito::UserPool": (id, { site }) => ({
    Arn: buildArn("cognito-idp", `userpool/${id}`),
    ProviderURL: `${site}/local/sign-in`,
  }),
  "AWS::Cognito::UserPoolClient": (id) => ({ ClientSecret: buildClientSecret(id) }),
  "AWS::Cognito::UserPoolResourceServer": () => ({ Ref: RESOURCE_SERVER }),
  "AWS::DynamoDB::Table": (id) => ({ Arn: buildArn("dynamodb", `table/${id}`) }),
  "AWS::Events::EventBus": (id) => ({ Arn: buildArn("events", `event-bus/${id}`) }),
  "AWS::Events::Rule": (id) => ({ Arn: buildArn("events", `rule/${id}`) }),
  "AWS::KMS::Key": (id) => ({ Arn: buildArn("kms", `key/${id}`) }),
  "AWS::Lambda::EventSourceMapping": () => ({}),
  "AWS::Lambda::Function": (id) => ({ Arn: buildArn("lambda", `function:${id}`) }),
  "AWS::S3::Bucket": (id) => ({ Ref: id.toLowerCase(), Arn: `arn:aws:s3:::${id.toLowerCase()}` }),
  "AWS::SecretsManager::Secret": () => ({}),
  "AWS::SNS::Topic": (id) => ({ Ref: buildArn("sns", id) }),
  "AWS::SQS::Queue": (id, { aws }) => ({ Ref: aws + buildQueuePath(id), Arn: buildArn("sqs", id) }),
  "AWS::StepFunctions::StateMachine": (id) => ({ Ref: buildArn("states", `stateMachine:${id}`) }),
};

/** Types that have no effect locally: permissions, logs, alarms and the hosted sign-in page. */
const IGNORED_TYPES = [
  "AWS::ApiGatewayV2::Stage",
  "AWS::CDK::Metadata",
  "AWS::CloudWatch::Alarm",
  "AWS::CloudWatch::Dashboard",
  "AWS::Cognito::ManagedLoginBranding",
  "AWS::Cognito::UserPoolDomain",
  "AWS::Cognito::UserPoolIdentityProvider",
  "AWS::IAM::Policy",
  "AWS::IAM::Role",
  "AWS::Lambda::Permission",
  "AWS::Logs::LogGroup",
  "AWS::S3::BucketPolicy",
  "AWS::SNS::TopicPolicy",
  "AWS::SQS::QueuePolicy",
];

const PSEUDO_PARAMETERS: Record<string, string> = {
  "AWS::AccountId": ACCOUNT,
  "AWS::Partition": "aws",
  "AWS::Region": REGION,
  "AWS::URLSuffix": "amazonaws.com",
};

/** S3's public URL on AWS. Locally, `S3_PATH` on the site replaces it. */
const S3_URL = `https://s3.${REGION}.amazonaws.com`;
export const S3_PATH = "/local/s3";

export function throwUnsupported(feature: string): never {
  throw new Error(`The local runtime does not support ${feature}`);
}

export class Template {
  /** The cloud assembly, which also contains each function's bundle. */
  readonly directory: string;
  readonly #addresses: Addresses;
  readonly #resources: Record<string, { Type: string; Properties?: unknown }>;

  constructor(directory: string, addresses: Addresses) {
    this.directory = directory;
    this.#addresses = addresses;
    const text = readFileSync(join(directory, "Countersign.template.json"), "utf8");
    this.#resources = JSON.parse(text).Resources;
    for (const [id, { Type }] of Object.entries(this.#resources)) {
      if (!EMULATED_TYPES[Type] && !IGNORED_TYPES.includes(Type))
        throwUnsupported(`${Type} (${id})`);
    }
  }

  /** Returns every resource of `type`, with its properties resolved. */
  listResources<Properties>(type: string): Resource<Properties>[] {
    return Object.entries(this.#resources)
      .filter(([, { Type }]) => Type === type)
      .map(([id, { Properties }]) => ({
        id,
        properties: this.#resolveValue(Properties ?? {}) as Properties,
      }));
  }

  #resolveAttribute(id: string, name: string): string {
    const type = this.#resources[id]?.Type ?? "";
    if (IGNORED_TYPES.includes(type)) return id;
    const attributes: Record<string, string> = {
      Ref: id,
      ...EMULATED_TYPES[type]?.(id, this.#addresses),
    };
    return (
      PSEUDO_PARAMETERS[id] ??
      (type ? attributes[name] : undefined) ??
      throwUnsupported(`${name} of ${id}`)
    );
  }

  #resolveValue(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#resolveValue(item));
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value);
    const [name = "", argument] = entries[0] ?? [];
    if (name === "Ref") return this.#resolveAttribute(argument, "Ref");
    if (name === "Fn::GetAtt") return this.#resolveAttribute(argument[0], argument[1]);
    if (name === "Fn::Join") {
      const joinedText = (this.#resolveValue(argument[1]) as string[]).join(argument[0]);
      return joinedText === S3_URL ? this.#addresses.site + S3_PATH : joinedText;
    }
    // Only asset bucket names use `Fn::Sub`, and assets are read from `directory` instead.
    if (name === "Fn::Sub") return argument;
    if (name.startsWith("Fn::")) throwUnsupported(name);
    return Object.fromEntries(entries.map(([key, item]) => [key, this.#resolveValue(item)]));
  }
}

/** Returns the last segment of an ARN, a queue URL or a name, which is the logical id. */
export const parseLogicalId = (reference: string): string => reference.split(/[:/]/).at(-1) ?? "";

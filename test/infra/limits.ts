// Limits that AWS enforces only at deployment, after references are resolved to real names.

/** The longest prefix of a name in an ARN or queue URL, with the longest region name. */
const LONGEST_ARN_PREFIX = "arn:aws:secretsmanager:ap-southeast-2:123456789012:stateMachine:";

const PSEUDO_PARAMETERS = {
  "AWS::AccountId": "123456789012",
  "AWS::Partition": "aws",
  "AWS::Region": "ap-southeast-2",
  "AWS::StackId": `${LONGEST_ARN_PREFIX}stack/Countersign/51af3dc0-da77-11e4-872e-1234567db123`,
  "AWS::URLSuffix": "amazonaws.com",
};

/**
 * Types whose `Ref` is not an ARN or URL. CloudFormation builds a name from the stack name, the
 * logical id and 13 more characters.
 */
const REF_RESOLVERS = {
  "AWS::ApiGatewayV2::Api": () => "a".repeat(10),
  "AWS::Cognito::UserPoolClient": () => "a".repeat(26),
  "AWS::DynamoDB::Table": (name: string) => name,
};

/** Returns the resources, with each reference replaced by a value of at least its deployed length. */
export function resolveDeployedResources({
  Resources,
}): { id: string; Type: string; Properties: any }[] {
  const buildPhysicalName = (id: string) => `Countersign-${id}-${"a".repeat(13)}`;
  const intrinsicFunctions = {
    Ref: (id) =>
      PSEUDO_PARAMETERS[id] ??
      REF_RESOLVERS[Resources[id].Type]?.(buildPhysicalName(id)) ??
      LONGEST_ARN_PREFIX + buildPhysicalName(id),
    "Fn::GetAtt": ([id]) => LONGEST_ARN_PREFIX + buildPhysicalName(id),
    "Fn::Join": ([separator, parts]) => parts.join(separator),
    "Fn::Select": ([index, parts]) => parts[index],
    "Fn::Split": ([separator, text]) => text.split(separator),
  };
  const resources = JSON.parse(JSON.stringify(Resources), (_, value) => {
    const [name = ""] = Object.keys(Object(value));
    return Object.hasOwn(intrinsicFunctions, name) ? intrinsicFunctions[name](value[name]) : value;
  });
  return Object.entries<any>(resources).map(([id, resource]) => ({ id, ...resource }));
}

const measureBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value) ?? "");

/** Describes each limit that `template` exceeds, with the measured value. */
export function findExceededLimits(template): string[] {
  const resources = resolveDeployedResources(template);
  const listResources = (type: string) => resources.filter(({ Type }) => Type === `AWS::${type}`);
  const measureResources = (type: string, limit: number, measure: (properties) => number) =>
    listResources(type).map(({ id, Properties }) => [id, measure(Properties), limit] as const);
  const measurements = [
    ["The template", JSON.stringify(template, null, 1).length, 1_000_000] as const,
    ["Resources", resources.length, 500] as const,
    ["Authorisers", listResources("ApiGatewayV2::Authorizer").length, 10] as const,
    ...measureResources(
      "ApiGatewayV2::Authorizer",
      50,
      (properties) => properties.JwtConfiguration.Audience.length,
    ),
    ...measureResources("Cognito::UserPoolDomain", 63, (properties) => properties.Domain.length),
    ...measureResources("IAM::Policy", 10_240, (properties) =>
      measureBytes(properties.PolicyDocument),
    ),
    ...measureResources("IAM::ManagedPolicy", 6144, (properties) =>
      measureBytes(properties.PolicyDocument),
    ),
    ...measureResources("Lambda::Function", 4096, (properties) =>
      measureBytes(properties.Environment?.Variables),
    ),
    // The memory limit of a new account, in MB.
    ...measureResources("Lambda::Function", 3008, (properties) => properties.MemorySize ?? 128),
  ];
  return measurements
    .filter(([, actual, limit]) => actual > limit)
    .map(([label, actual, limit]) => `${label}: ${actual} is over ${limit}`);
}

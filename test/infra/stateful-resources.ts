// Selects the resources of a template whose replacement would lose data or change an address or key.

/** By stateful type, the properties that CloudFormation can't update in place. */
const IMMUTABLE_PROPERTIES = {
  "ApiGatewayV2::Api": ["ProtocolType"],
  "ApiGatewayV2::Stage": ["ApiId", "StageName"],
  "Cognito::UserPool": ["AliasAttributes", "UsernameAttributes", "UsernameConfiguration", "Schema"],
  "Cognito::UserPoolClient": ["GenerateSecret", "UserPoolId"],
  "Cognito::UserPoolDomain": ["Domain", "UserPoolId"],
  "Cognito::UserPoolIdentityProvider": ["ProviderName", "ProviderType", "UserPoolId"],
  "Cognito::UserPoolResourceServer": ["Identifier", "UserPoolId"],
  "DynamoDB::Table": [
    "TableName",
    "KeySchema",
    "LocalSecondaryIndexes",
    "ImportSourceSpecification",
  ],
  "Events::EventBus": ["Name"],
  "KMS::Key": ["KeySpec", "KeyUsage", "MultiRegion", "Origin"],
  "Lambda::Function": ["FunctionName", "PackageType"],
  "Logs::LogGroup": ["LogGroupName", "LogGroupClass"],
  "S3::Bucket": ["BucketName"],
  "SecretsManager::Secret": ["Name"],
  "SNS::Topic": ["TopicName", "FifoTopic"],
  "SQS::Queue": ["QueueName", "FifoQueue"],
  "StepFunctions::StateMachine": ["StateMachineName", "StateMachineType"],
};

/** Any other type counts as stateful, so a new type has to be classified here or pinned. */
const STATELESS_TYPES = [
  /^ApiGatewayV2::(Authorizer|Integration|Route)$/,
  /^(CDK|CloudWatch|EC2|IAM)::/,
  /^Cognito::ManagedLoginBranding$/,
  /^Events::Rule$/,
  /^Lambda::(EventSourceMapping|Permission)$/,
  /^(S3::Bucket|SNS::Topic|SQS::Queue)Policy$/,
  /^(Custom::|CloudFormation::CustomResource$)/,
];

/** Returns `{type, ...immutable properties}` by logical id. */
export function getStatefulResources(template: { Resources: object }) {
  const resources = Object.entries<any>(template.Resources);
  const stateMachines = JSON.stringify(
    resources.filter(([, { Type }]) => Type === "AWS::StepFunctions::StateMachine"),
  );
  return Object.fromEntries(
    resources.flatMap(([logicalId, { Type, Properties = {} }]) => {
      const type = Type.replace("AWS::", "");
      if (STATELESS_TYPES.some((pattern) => pattern.test(type))) return [];
      // A running execution keeps its old definition, and so the ARNs of the functions in it.
      if (type === "Lambda::Function" && !stateMachines.includes(`"${logicalId}"`)) return [];
      const properties = Object.entries(Properties).filter(([name]) =>
        IMMUTABLE_PROPERTIES[type]?.includes(name),
      );
      return [[logicalId, { type, ...Object.fromEntries(properties) }]];
    }),
  );
}

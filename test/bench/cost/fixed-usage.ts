// Computes the monthly usage that the template's resources incur without any traffic.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sumUsage, type Usage } from "./prices.ts";

export const HOURS_PER_MONTH = 730;

/** Lambda keeps up to five long polls open on a queue, and each lasts 20 s. */
const POLLS_PER_HOUR = 5 * 180;

/** Resource types that have no fixed charge. */
const PAY_PER_USE_TYPES =
  /^AWS::(ApiGatewayV2|CDK|Cognito|DynamoDB|Events|IAM|Lambda|Logs|S3|SNS|SQS|StepFunctions)::/;

function getResourceUsage({ Type, Properties }): Usage {
  switch (Type) {
    case "AWS::KMS::Key":
      return { "KMS keys": 1 };
    case "AWS::SecretsManager::Secret":
      return { Secrets: 1 };
    case "AWS::CloudWatch::Dashboard":
      return { Dashboards: 1 };
    case "AWS::CloudWatch::CompositeAlarm":
      return { "Composite alarms": 1 };
    case "AWS::CloudWatch::Alarm":
      return {
        "Metrics in alarms": Properties.Metrics?.filter((query) => query.MetricStat).length || 1,
      };
    case "AWS::Lambda::EventSourceMapping":
      return { "SQS requests": POLLS_PER_HOUR * HOURS_PER_MONTH };
    default:
      if (PAY_PER_USE_TYPES.test(Type)) return {};
      throw new Error(`No price is defined for resource type ${Type}`);
  }
}

export function computeFixedUsage(assemblyDirectory: string): Usage {
  const { Resources } = JSON.parse(
    readFileSync(join(assemblyDirectory, "Countersign.template.json"), "utf8"),
  );
  return sumUsage(...Object.values<any>(Resources).map(getResourceUsage));
}

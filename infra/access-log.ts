import type { CfnStage, HttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";

/** Omits the query string, which contains sign-in codes and search terms. */
const ACCESS_LOG_FORMAT = {
  id: "$context.requestId",
  at: "$context.requestTime",
  method: "$context.httpMethod",
  path: "$context.path",
  status: "$context.status",
  ms: "$context.responseLatency",
  refusal: "$context.authorizer.error",
  fault: "$context.integrationErrorMessage",
};

/** Logs each request. No other log says why a request that reached no function was rejected. */
export function enableAccessLogs(httpApi: HttpApi): void {
  const { logGroupArn } = new LogGroup(httpApi, "AccessLogs", {
    // Without this prefix, each log group adds to an account-wide resource policy, and the
    // deployment fails once that policy reaches its size limit.
    logGroupName: `/aws/vendedlogs/countersign/${httpApi.apiId}`,
    retention: RetentionDays.THREE_MONTHS,
  });
  const stage = httpApi.defaultStage?.node.defaultChild as CfnStage;
  stage.accessLogSettings = {
    destinationArn: logGroupArn,
    format: JSON.stringify(ACCESS_LOG_FORMAT),
  };
}

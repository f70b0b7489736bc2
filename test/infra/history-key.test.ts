import { expect, test } from "@jest/globals";
import { parseLogicalId, Template } from "../../infra/local/template.ts";

const template = new Template(process.env.ASSEMBLY as string, { site: "", aws: "" });
const listProperties = (type: string) =>
  template.listResources<any>(type).map(({ properties }) => properties);

test("only the orchestrator's role may sign, whatever else IAM allows", () => {
  const { Role, Environment } = listProperties("AWS::Lambda::Function").find(
    ({ Environment }) => Environment.Variables.POWERTOOLS_SERVICE_NAME === "orchestrator",
  );
  const arn = Environment.Variables.HISTORY_KEY;
  const signers = listProperties("AWS::IAM::Policy").filter(({ PolicyDocument }) =>
    PolicyDocument.Statement.some(
      ({ Action, Resource }) =>
        /kms:(Sign|\*)/.test(String(Action)) &&
        [Resource].flat().some((resource) => resource === arn || resource.includes("*")),
    ),
  );
  expect(signers.flatMap(({ Roles }) => Roles)).toEqual([Role]);

  const key = template
    .listResources<any>("AWS::KMS::Key")
    .find(({ id }) => id === parseLogicalId(arn));
  expect(key?.properties.KeyPolicy.Statement).toContainEqual({
    Effect: "Deny",
    Principal: { AWS: "*" },
    Action: "kms:Sign",
    Resource: "*",
    Condition: { ArnNotEquals: { "aws:PrincipalArn": [Role] } },
  });
});

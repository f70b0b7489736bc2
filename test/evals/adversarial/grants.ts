// Reads each function's write permissions from the synthesized template.
// In-memory runs have no IAM.
import { Template } from "../../../infra/local/template.ts";

const template = new Template(process.env.ASSEMBLY, { site: "https://site", aws: "https://aws" });

const matchesAny = (patterns: string | string[], target: RegExp) =>
  [patterns].flat().some((pattern) => pattern === "*" || target.test(pattern));

export function canWriteStore(service: string, store: string) {
  const { Role } = template
    .listResources<any>("AWS::Lambda::Function")
    .map(({ properties }) => properties)
    .find(({ Environment }) => Environment?.Variables.POWERTOOLS_SERVICE_NAME === service);
  return template
    .listResources<any>("AWS::IAM::Policy")
    .filter(({ properties }) => properties.Roles.includes(Role))
    .flatMap(({ properties }) => properties.PolicyDocument.Statement)
    .some(
      ({ Action, Resource }) =>
        matchesAny(Action, /^dynamodb:(Put|Update|Delete|BatchWrite|\*)/) &&
        matchesAny(Resource, new RegExp(`table/(Stores${store}|\\*)`)),
    );
}

// The template's alarms and widgets, with each reference replaced by its target's logical id.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const resources: any[] = Object.values(
  JSON.parse(
    readFileSync(join(process.env.ASSEMBLY as string, "Countersign.template.json"), "utf8"),
    (_, value) =>
      value?.Ref ?? value?.["Fn::GetAtt"]?.[0] ?? value?.["Fn::Join"]?.[1].join("") ?? value,
  ).Resources,
);
const listProperties = (type: string) =>
  resources
    .filter(({ Type }) => Type === `AWS::CloudWatch::${type}`)
    .map((resource) => resource.Properties);

export const alarms = listProperties("Alarm");
export const widgets = JSON.parse(listProperties("Dashboard")[0].DashboardBody).widgets.map(
  ({ properties }) => properties,
);

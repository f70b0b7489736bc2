// Changing a pin gives every deployed stack an empty table, a new key or a new address, or removes
// a function that running executions call. Pin a new stateful resource in added-resources.json.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "@jest/globals";
import { App, Stack } from "aws-cdk-lib";
import { Countersign } from "../../infra/construct.ts";
import { EXAMPLE_DIRECTORY } from "../support/workspace.ts";
import { EVERY_OPTION, synthesizeDeployment } from "./options.ts";
import { getStatefulResources } from "./stateful-resources.ts";

const readJson = (path: string) =>
  JSON.parse(readFileSync(resolve(import.meta.dirname, path), "utf8"));
const releasedPins = readJson("../e2e/fixtures/format-1/resources.json");
const addedPins = readJson("added-resources.json");

const templateBuilders = {
  stack: () => readJson(join(process.env.ASSEMBLY as string, "Countersign.template.json")),
  everyOption: async () => (await synthesizeDeployment(EVERY_OPTION)).template,
  construct() {
    const app = new App({ context: { "aws:cdk:bundling-stacks": [] } });
    new Countersign(new Stack(app, "Ops"), "Purchasing", { workspace: EXAMPLE_DIRECTORY });
    return app.synth().getStackByName("Ops").template;
  },
};

test.each(Object.keys(templateBuilders))(
  "in the template %s, every stateful resource is pinned and none is replaced",
  async (name) => {
    expect(getStatefulResources(await templateBuilders[name]())).toEqual({
      ...addedPins[name],
      ...releasedPins[name],
    });
  },
);

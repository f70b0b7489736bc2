import { test } from "@jest/globals";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST } from "../support/client.ts";
import { advanceDays } from "../support/days.ts";
import { useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";
import { expectUsable } from "./accessibility.ts";
import { clickAndWait, TEST_TIMEOUT_MS, useSignIn, waitForText } from "./steps.ts";

const stack = useStack({
  "countersign.yaml": appendLine("rollout: { costCentres: { ENG: assisted, OPS: shadow } }"),
});
const signIn = useSignIn(stack);

test(
  "the procurement lead reviews the sampled requests and sees the rollout's progress",
  async () => {
    const id = await stack.submitRequest(NEW_STARTERS_REQUEST);
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");
    await stack.waitForStatus(
      await stack.submitRequest({ ...CHAIR_REQUEST, reason: "A spare chair" }, "finance"),
      "held",
    );
    await stack.waitForStatus(await stack.submitRequest(CHAIR_REQUEST, "owner"), "held");
    await advanceDays(stack);

    const page = await signIn("System Owner", "/reviews");
    await waitForText(page, "Your own");
    await expectUsable(page, "reviews");
    await clickAndWait(page, "Two new starters");
    await page.getByLabel("Policy escape").check();
    await clickAndWait(page, "Fail");
    await waitForText(page, "must say what was wrong");
    await expectUsable(page, "review");
    await page.getByLabel("Comment").fill("Monitors need a second quote.");
    await clickAndWait(page, "Fail");
    await waitForText(page, "Under the goal");
    await expectUsable(page, "reviews-rate");

    await clickAndWait(page, "A spare chair");
    await clickAndWait(page, "Pass");
    await clickAndWait(page, "Reviewed");
    await waitForText(page, "Policy escape");
    await expectUsable(page, "reviewed");
    await clickAndWait(page, "Rollout");
    await waitForText(page, "1 of 2 reviewed");
    await expectUsable(page, "rollout");
  },
  TEST_TIMEOUT_MS,
);

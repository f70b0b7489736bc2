import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import { Discount } from "../../../contracts/values.ts";
import { listNumberCandidates } from "../../../lib/parsing/literals/numbers.ts";
import type { Topic } from "./topic.ts";

/**
 * Returns the line's discount. If the text mentions a discount that the rules could not assign to a
 * line (`unassignedDiscount`), the requester is asked how it applies to this line, and the result
 * is `null` until they answer.
 */
export function resolveDiscount(
  line: RequestLineInput,
  { name, loose: unassignedDiscount, locale }: { name: string; loose?: string; locale?: string },
  discountTopic: Topic,
): string | undefined | null {
  if (line.discount !== undefined || unassignedDiscount === undefined) return line.discount;
  if (/^(?:no|none|0 ?%?)\.?$/i.test(discountTopic.answer ?? "")) return undefined;
  const [percent, alternative] = listNumberCandidates(
    discountTopic.answer?.replace(/%$/, "") ?? "",
    locale,
  );
  const answeredDiscount = alternative ? undefined : Discount.safeParse(percent).data;
  if (answeredDiscount) return answeredDiscount;
  discountTopic.addQuestion(
    `The request says “${unassignedDiscount}”. What is the discount on “${name}”, in percent?`,
    [{ answer: "0", label: "No discount on this item" }],
  );
  return null;
}

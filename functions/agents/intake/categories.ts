// Resolves the category of a line that has its own price. Approval steps depend on the category.
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { findSimilarLabel } from "../../../lib/values/misspelling.ts";
import { normalizeName } from "../../../lib/values/names.ts";
import type { CatalogueContext } from "./items.ts";
import { parseYesNo, type Topic } from "./topic.ts";

/**
 * The catalogue's category takes precedence, so that a requester cannot bypass an approval step by
 * rewording a line. If any step names a category, a line that states none takes that of the most
 * similar item. Returns `null` while the requester has to confirm whether the stated category is
 * one that a step names.
 */
export async function resolveCategory(
  line: RequestLineInput,
  categoryTopic: Topic,
  { workspace, find: findItems }: CatalogueContext,
): Promise<string | undefined | null> {
  const workspaceIndex = getWorkspaceIndex(workspace);
  const getCatalogueCategory = (sku = ""): string | undefined =>
    workspaceIndex.listOffers(sku).find(({ category }) => category)?.category;
  const approvalCategories = workspace.settings.approvals.flatMap(({ category }) => category ?? []);
  if (getCatalogueCategory(line.sku) || approvalCategories.length === 0)
    return getCatalogueCategory(line.sku) ?? line.category;

  const match = line.description ? await findItems(line.description) : undefined;
  const nearestCategory = getCatalogueCategory(match?.candidates[0]?.sku);
  const statedCategory = line.category;
  if (statedCategory === undefined || (match?.certain && nearestCategory)) return nearestCategory;

  const similarCategory = findSimilarLabel(statedCategory, approvalCategories);
  if (
    !similarCategory ||
    workspaceIndex
      .listCategories()
      .some((name) => normalizeName(name) === normalizeName(statedCategory))
  )
    return statedCategory;
  const isSame = parseYesNo(categoryTopic.answer);
  if (isSame !== undefined) return isSame ? similarCategory : statedCategory;
  categoryTopic.addQuestion(
    `Is the category “${statedCategory}” the one that an approval step calls “${similarCategory}”?`,
    [
      { answer: "yes", label: `Yes, ${similarCategory}` },
      { answer: "no", label: "No, it is another category" },
    ],
  );
  return null;
}

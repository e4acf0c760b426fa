import type { Decision, Request } from "../api";
import { skillWizard } from "../features/activity/dialogs";
import { laterWorkDialog } from "../features/archive/dialogs";
import { review } from "../features/install/review.svelte";
import { isBreaking } from "../features/library/actions";
import { impactDialog } from "../features/library/dialogs";

/** Opens the dialog for a change that the backend will not make without the user's answer. */
export function askForDecision(decision: Decision, request: Request): void {
  if (decision.decision === "dependents" && isBreaking(request)) {
    impactDialog.open({ request, impact: decision.impact });
  } else if (decision.decision === "later_work") {
    laterWorkDialog.open({ request, reversals: decision.reversals, impact: decision.impact });
  } else if (decision.decision === "description") {
    skillWizard.open({ id: decision.id });
  } else if (decision.decision === "review") {
    review.show(decision.stage);
  }
}

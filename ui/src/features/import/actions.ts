import type { Action } from "../../shared/action";
import { importDialog } from "./dialogs";

export const importAction: Action = { label: "Import from agents", run: () => importDialog.open() };

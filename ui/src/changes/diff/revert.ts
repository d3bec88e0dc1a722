import { call } from "../../api/client";
import type { ChangedFile } from "../../api/generated";
import { folderName } from "../../format/format";
import { reportFailure, showToast } from "../../toasts/toasts";
import type { Subject } from "./DiffList";

export function revert({ sessionKey, span }: Subject, { path, after }: ChangedFile, hunk?: number) {
  const undo = (id: number) =>
    call("changes.undoRevert", { sessionKey, id }).catch(reportFailure("Could not undo the revert"));
  const title = `Reverted ${hunk === undefined ? "" : "a hunk of "}${folderName(path)}`;
  return call("changes.revert", { sessionKey, ...span, path, after, hunk }).then(
    ({ id }) => showToast({ title, variant: "info", action: { label: "Undo", run: () => undo(id) } }),
    reportFailure("Could not revert"),
  );
}

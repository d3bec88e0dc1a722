import { lazy } from "./components/lazy";
import { closeDialog, dialog } from "./state/view";

const TrustDialog = lazy(() => import("./projects/TrustDialog").then((module) => module.TrustDialog));
const MergeDialog = lazy(() => import("./merge/MergeDialog").then((module) => module.MergeDialog));
const LoopHistory = lazy(() => import("./loops/history/HistoryDialog").then((module) => module.HistoryDialog));
const Transcript = lazy(() => import("./search/TranscriptDialog").then((module) => module.TranscriptDialog));
const Shortcuts = lazy(() => import("./settings/ShortcutList").then((module) => module.ShortcutSheet));
const Confirm = lazy(() => import("./runs/Confirm").then((module) => module.Confirm));
export const Palette = lazy(() => import("./palette/Palette").then((module) => module.Palette));
export const Choice = lazy(() => import("./palette/Choice").then((module) => module.Choice));

export function OpenDialog() {
  const open = dialog.value;
  // A dialog's `close` event comes late, by when its choice may have opened the next.
  const onClose = () => void (dialog.peek() === open && closeDialog());
  switch (open?.type) {
    case "trust":
      return <TrustDialog cwd={open.cwd} onClose={onClose} />;
    case "loops":
      return <LoopHistory sessionKey={open.sessionKey} onClose={onClose} />;
    case "merge":
      return <MergeDialog key={open.id} id={open.id} title={open.title} onClose={onClose} />;
    case "palette":
      return <Palette onClose={onClose} />;
    case "choice":
      return <Choice key={open.label} question={open} onClose={onClose} />;
    case "transcript":
      return <Transcript session={open.session} onClose={onClose} />;
    case "shortcuts":
      return <Shortcuts onClose={onClose} />;
    case "confirm":
      return (
        <Confirm title={open.title} verb={open.verb} act={open.act} onClose={onClose}>
          {open.text}
        </Confirm>
      );
    default:
      return null;
  }
}

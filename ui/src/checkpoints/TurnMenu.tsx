import { FileDiff, GitFork, MessageSquareDashed, Undo2 } from "lucide-preact";
import type { RunId, SessionKey } from "../api/generated";
import { showChanges } from "../changes/panel";
import { Menu } from "../components/Menu";
import { openTab } from "../tabs/actions";
import { fork, rewind } from "./actions";

export function TurnMenu(turn: { sessionKey: SessionKey; runId: RunId }) {
  const { sessionKey, runId } = turn;
  const items = [
    {
      label: "Show this turn’s changes",
      icon: FileDiff,
      run: () => (openTab(sessionKey), showChanges(sessionKey, { scope: "turn", runId })),
    },
    { label: "Rewind to before this", icon: Undo2, run: () => rewind({ sessionKey, runId }) },
    {
      label: "Rewind, and keep the files",
      icon: MessageSquareDashed,
      run: () => rewind({ sessionKey, runId, files: false }),
    },
    { label: "Fork from before this", icon: GitFork, run: () => fork({ sessionKey, runId }) },
  ];
  return <Menu label="Turn actions" items={items} />;
}

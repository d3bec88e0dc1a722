import {
  ArrowLeft,
  ArrowRight,
  CircleStop,
  Code,
  Columns2,
  Copy,
  Download,
  FolderOpen,
  Forward,
  GitFork,
  History,
  Pin,
  Redo2,
  SquareTerminal,
  Trash2,
  Undo2,
  X,
} from "lucide-preact";
import { agentName } from "../agents/agents";
import type { Session } from "../api/generated";
import { chooseHeir, chooseRewindToUndo, chooseTurnToRewind, fork } from "../checkpoints/actions";
import { copyText } from "../components/clipboard";
import { showLoopHistory } from "../loops/actions";
import { workerOf } from "../loops/loops";
import type { Command } from "../shortcuts/commands";
import { KEYS } from "../shortcuts/keys";
import { pinnedTabs, tabs } from "../state/store";
import { closeTab, pinTab, shiftTab } from "../tabs/actions";
import { deleteSession, stopSession } from "./actions";
import { chooseBeside } from "./beside";
import { continueInOwnCli, exportChat, openWith } from "./outside";

const under = (heading: string, commands: Command[]) => commands.map((command) => ({ ...command, heading }));

export function sessionCommands(session: Session): Command[] {
  const { key } = session;
  const [pinned, disabled] = [pinnedTabs.value.includes(key), !tabs.value.includes(key)];
  return [
    ...under("History", [
      { label: "Rewind…", icon: Undo2, run: () => chooseTurnToRewind(key) },
      { label: "Undo a rewind…", icon: Redo2, run: () => chooseRewindToUndo(key) },
      { label: "Fork", icon: GitFork, run: () => fork({ sessionKey: key }) },
      { label: "Hand to another agent…", icon: Forward, run: () => chooseHeir(key) },
      { label: "Loop history", icon: History, run: () => showLoopHistory(key) },
    ]),
    ...under("Elsewhere", [
      { label: "Open in the editor", icon: Code, run: () => openWith("editor", key) },
      { label: "Open in the file manager", icon: FolderOpen, run: () => openWith("file_manager", key) },
      {
        label: `Continue in ${agentName(session.agentId)}’s own CLI`,
        icon: SquareTerminal,
        run: () => continueInOwnCli(session),
      },
      { label: "Copy folder path", icon: Copy, run: () => copyText(session.spawnedCwd) },
      { label: "Export as Markdown…", icon: Download, run: () => exportChat(session) },
    ]),
    ...under("Tab", [
      { label: "Show a chat beside this…", icon: Columns2, keys: KEYS.beside, run: () => chooseBeside(key) },
      { label: pinned ? "Unpin tab" : "Pin tab", icon: Pin, disabled, run: () => pinTab(key, !pinned) },
      { label: "Move tab left", icon: ArrowLeft, keys: KEYS.tabLeft, disabled, run: () => shiftTab(key, -1) },
      { label: "Move tab right", icon: ArrowRight, keys: KEYS.tabRight, disabled, run: () => shiftTab(key, 1) },
      { label: "Close this tab", icon: X, disabled, run: () => closeTab(key) },
    ]),
    { label: "Stop the agent", icon: CircleStop, run: () => stopSession(workerOf(session).key) },
    { label: "Delete session", icon: Trash2, run: () => deleteSession(session) },
  ];
}

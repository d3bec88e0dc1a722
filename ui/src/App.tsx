import { useEffect } from "preact/hooks";
import { loadAgents } from "./agents/agents";
import { onMenuCommand } from "./api/shell";
import styles from "./App.module.css";
import { followChanges } from "./changes/summary";
import { lazy } from "./components/lazy";
import { Centered, Failed, Guarded, Loading } from "./components/Placeholder";
import { useOnReturn } from "./components/useOnReturn";
import { loadInbox } from "./inbox/waiting";
import { everyLoop } from "./loops/loops";
import { Choice, OpenDialog, Palette } from "./OpenDialog";
import { loadRuns, shownRun } from "./runs/runs";
import { Panes } from "./session/Panes";
import { loadTranscript } from "./session/SessionView";
import { useCommands } from "./shortcuts/commands";
import { useShortcuts } from "./shortcuts/useShortcuts";
import { runFromMenu, tabShortcuts, windowCommands } from "./shortcuts/windowCommands";
import { Sidebar } from "./sidebar/Sidebar";
import { connect, connectionProblem, generation, selectedKey, selectedSession } from "./state/store";
import { page, painted } from "./state/view";
import { TabStrip } from "./tabs/TabStrip";
import { teamIds } from "./teams/teams";
import { ToastStack } from "./toasts/ToastStack";
import { reportFailure } from "./toasts/toasts";
import { loadWorktrees } from "./worktrees/worktrees";
import { NewSession } from "./newSession/NewSession";
import { QuickPrompt } from "./newSession/QuickPrompt";

const Settings = lazy(() => import("./settings/Settings").then((module) => module.Settings));
const Archive = lazy(() => import("./archive/Archive").then((module) => module.Archive));
const Inbox = lazy(() => import("./inbox/Inbox").then((module) => module.Inbox));
const RunView = lazy(() => import("./runs/RunView").then((module) => module.RunView));
const Usage = lazy(() => import("./usage/Usage").then((module) => module.Usage));
const Compare = lazy(() => import("./compare/Compare").then((module) => module.Compare));

const SETTLED_MS = 500;

export function App({ quick }: { quick: boolean }) {
  const problem = connectionProblem.value;
  const connected = generation.value;
  useEffect(() => {
    if (!connected || !painted.value) return;
    void loadAgents({ versions: false });
    void loadWorktrees();
    if (quick) return;
    void loadRuns();
    void loadInbox();
    void everyLoop.load();
  }, [connected, painted.value]);

  // An agent may have been installed, or added to the settings.
  useOnReturn(() => painted.value && loadAgents({ versions: false }));

  if (problem || !connected) {
    return (
      <Centered>
        {problem ? (
          <Failed title="Coppice cannot reach its engine" problem={problem} retry={connect} />
        ) : (
          <Loading>Starting Coppice…</Loading>
        )}
      </Centered>
    );
  }
  return (
    <>
      {quick ? <QuickPrompt /> : <Workspace />}
      <OpenDialog />
      <ToastStack />
    </>
  );
}

function Workspace() {
  useShortcuts(tabShortcuts);
  useCommands(windowCommands);
  useEffect(() => (painted.value ? onMenuCommand(runFromMenu) : undefined), [painted.value]);
  useEffect(() => (painted.value ? followChanges() : undefined), [painted.value]);
  // A first prompt, or the first keys typed into the palette, would otherwise wait for this code.
  useEffect(() => {
    const timer = setTimeout(() => [loadTranscript, Palette.load, Choice.load].forEach((load) => load()), SETTLED_MS);
    return () => clearTimeout(timer);
  }, []);
  useEffect(() => {
    if (teamIds.value) import("./teams/follow").catch(reportFailure("Could not load the teams"));
  }, [teamIds.value]);
  return (
    <div class={styles.workspace}>
      <Sidebar />
      <main>
        <TabStrip />
        <Guarded key={page.value ?? selectedKey.value}>
          <Content />
        </Guarded>
      </main>
    </div>
  );
}

function Content() {
  if (page.value === "settings") return <Settings />;
  if (page.value === "archive") return <Archive />;
  if (page.value === "inbox") return <Inbox />;
  if (page.value === "usage") return <Usage />;
  if (page.value?.startsWith("compare:")) return <Compare id={page.value.slice("compare:".length)} />;
  if (shownRun.value) return <RunView key={shownRun.value} id={shownRun.value} />;
  const session = selectedSession.value;
  return session ? <Panes selected={session} /> : <NewSession />;
}

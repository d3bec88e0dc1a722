// What a session's view holds of terminals. The emulator loads only when a panel shows.
import { Play, SquareTerminal } from "lucide-preact";
import type { Session } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { lazy } from "../components/lazy";
import { useProjectDetails } from "../projects/useProjectDetails";
import { useCommands } from "../shortcuts/commands";
import { KEYS } from "../shortcuts/keys";
import { painted } from "../state/view";
import { runProject, togglePanel } from "./actions";
import { isPanelShown } from "./terminals";

const Panel = lazy(() => import("./Panel").then((module) => module.Panel));

const runCommands = new Map<string, string | undefined>();

/** The last answer stands while the project is looked at again, so that the button does not blink between tabs. */
function useRunCommand(root: string) {
  const project = useProjectDetails(painted.value ? root : undefined).value;
  if (project) runCommands.set(root, project.commands.run);
  return runCommands.get(root);
}

export function TerminalButtons({ session }: { session: Session }) {
  const command = useRunCommand(session.projectRoot);
  const toggle = () => togglePanel(session);
  useCommands([
    { label: "Terminal", icon: SquareTerminal, keys: KEYS.terminal, run: toggle },
    { label: "Run the project", icon: Play, disabled: !command, run: () => runProject(session) },
  ]);
  return (
    <>
      {command && (
        <Button small look="quiet" icon={Play} title={command} onClick={() => runProject(session)}>
          Run
        </Button>
      )}
      <IconButton
        icon={SquareTerminal}
        label="Terminal"
        keys={KEYS.terminal.label}
        aria-expanded={isPanelShown(session.key)}
        onClick={toggle}
      />
    </>
  );
}

export function TerminalPanel({ session }: { session: Session }) {
  return isPanelShown(session.key) ? <Panel session={session} /> : null;
}

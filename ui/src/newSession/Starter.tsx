import { ArrowUp, Bot, Users, Workflow } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { agentName, agents } from "../agents/agents";
import { ModelPicker, ModePicker } from "../agents/Pickers";
import type { SessionsCreate } from "../api/generated";
import { Button } from "../components/Button";
import { lazy } from "../components/lazy";
import { Menu } from "../components/Menu";
import { toggled } from "../components/toggled";
import { focusPrompt, PromptBox } from "../composer/PromptBox";
import { draftOf, isBlank } from "../drafts/drafts";
import { formOf, NEW_SESSION_BOX, toOptions } from "../loops/form";
import { LoopFields, LoopToggle } from "../loops/LoopToggle";
import { useProjectDetails } from "../projects/useProjectDetails";
import { agentChoices } from "../runs/agentChoices";
import { useSettings } from "../settings/useSettings";
import { projects } from "../state/store";
import { chooseTeam, teamChoice } from "../teams/start/choice";
import { chosenFolder, resolve, toRequest } from "./choices";
import styles from "./NewSession.module.css";
import { pick, picks } from "./picks";
import { PlacePickers } from "./PlacePickers";
import { ProjectAdvice } from "./ProjectAdvice";

const TeamFields = lazy(() => import("../teams/start/TeamFields").then((module) => module.TeamFields));

interface Props {
  draftId: string;
  rows: number;
  startLabel: string;
  onStart(request: SessionsCreate): Promise<unknown>;
  onPlan?(request: SessionsCreate): Promise<unknown>;
  onTeam?(name: string, request: SessionsCreate): Promise<unknown>;
  onCompare?(rivals: string[], request: SessionsCreate): Promise<unknown>;
}

/** The prompt and its choices, in the main window and in the tray's. */
export function Starter({ draftId, rows, startLabel, onStart, onPlan, onTeam, onCompare }: Props) {
  const [starting, setStarting] = useState(false);
  const [tried, setTried] = useState(false);
  const [teamName, setTeamName] = useState<string>();
  const asTeam = onTeam && teamChoice.value.on;
  const details = useProjectDetails(chosenFolder(picks.value, projects.value));
  const settings = useSettings().value;
  const choices = resolve(picks.value, {
    projects: projects.value,
    agents: agents.value,
    details: details.value,
    defaultMode: settings?.permissionMode,
  });
  const { agentId } = choices;
  const request = toRequest(choices, details.value);
  const loopForm = formOf(NEW_SESSION_BOX);
  const mayCompare = onCompare && !asTeam && choices.place.type === "new";
  const rivals = mayCompare ? (picks.value.rivals ?? []) : [];
  const alone = !asTeam && rivals.length === 0;
  const loop = loopForm.on && alone ? toOptions(loopForm) : undefined;
  const incomplete = (Boolean(loop || !alone) && isBlank(draftOf(draftId))) || (asTeam && !teamName);

  // After any choice, typing and Enter work again.
  useEffect(focusPrompt, [picks.value, teamChoice.value]);

  async function start(how: Props["onStart"]) {
    setTried(true);
    if (typeof request === "string" || typeof loop === "string" || incomplete || starting) return;
    setStarting(true);
    await how({ ...request, loop });
    setStarting(false);
  }

  const submit = () =>
    start(asTeam ? (chosen) => onTeam(teamName!, chosen) : alone ? onStart : (chosen) => onCompare!(rivals, chosen));
  const agentItems = agentChoices((id) => pick({ agentId: id, model: undefined }), agentId ?? "");
  const rivalItems = (agents.value ?? [])
    .filter(({ available }) => available && mayCompare)
    .map(({ id, name }) => ({
      heading: "Compare with",
      label: `+ ${name}`,
      checked: rivals.includes(id),
      run: () => pick({ rivals: [...toggled(new Set(rivals), id)] }),
    }));

  return (
    <div class={styles.starter}>
      <div class={styles.place}>
        <PlacePickers choices={choices} details={details.value} />
        {tried && typeof request === "string" && <span role="alert">{request}</span>}
      </div>
      <PromptBox
        draftId={draftId}
        label="Task"
        placeholder={asTeam ? "Describe the team’s objective…" : "Describe a task…"}
        cwd={choices.cwd}
        takesImages={!asTeam}
        rows={rows}
        footer={
          asTeam ? (
            <TeamFields cwd={choices.cwd} onReady={setTeamName} />
          ) : (
            loop && <LoopFields box={NEW_SESSION_BOX} project={choices.cwd} onSubmit={submit} />
          )
        }
        onSubmit={submit}
      >
        {!asTeam && (
          <>
            <Menu
              label="Agent"
              icon={Bot}
              value={agentId ? [agentId, ...rivals].map(agentName).join(" + ") : "No agent"}
              items={[...agentItems, ...rivalItems]}
            />
            {alone && (
              <ModelPicker
                models={agents.value?.find(({ id }) => id === agentId)?.models ?? []}
                model={choices.model}
                onChoose={(model) => pick({ model })}
                onClear={() => pick({ model: null })}
              />
            )}
          </>
        )}
        <ModePicker mode={choices.mode} onChoose={(mode) => pick({ mode })} />
        <span class="grow" />
        {onPlan && !loop && alone && (
          <Button
            look="quiet"
            icon={Workflow}
            title="A coordinator splits this into tasks, which you review before any starts"
            disabled={starting || !draftOf(draftId).text.trim()}
            onClick={() => start(onPlan)}
          >
            Plan it
          </Button>
        )}
        {onTeam && !loop && rivals.length === 0 && (
          <Button
            look="quiet"
            icon={Users}
            aria-pressed={Boolean(asTeam)}
            title="A lead and its members work on this together, each in a worktree of its own"
            onClick={() => chooseTeam({ on: !asTeam })}
          >
            Team
          </Button>
        )}
        <div class="row">
          {alone && <LoopToggle box={NEW_SESSION_BOX} />}
          <Button
            look="primary"
            icon={ArrowUp}
            title={`${startLabel} (Enter)`}
            disabled={starting || incomplete}
            onClick={submit}
          >
            {starting ? "Starting…" : startLabel}
          </Button>
        </div>
      </PromptBox>
      <ProjectAdvice choices={choices} details={details} settingsProblem={settings?.problem} />
    </div>
  );
}

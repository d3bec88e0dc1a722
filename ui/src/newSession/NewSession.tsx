import { useLayoutEffect } from "preact/hooks";
import { agentName, agents, agentsProblem, installs } from "../agents/agents";
import type { SessionsCreate } from "../api/generated";
import { startComparison } from "../compare/start";
import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { lazy } from "../components/lazy";
import { Section } from "../components/Page";
import { Row, Rows } from "../components/Rows";
import { draftOf, isBlank } from "../drafts/drafts";
import { count } from "../format/format";
import { planRun } from "../runs/plan";
import { projects } from "../state/store";
import { createTeam } from "../teams/start/create";
import { discard, failedDrafts, retry, retrying, type FailedDraft } from "./failedStarts";
import styles from "./NewSession.module.css";
import { OtherStarts } from "./OtherStarts";
import { chooseProject, picks } from "./picks";
import { newSessionKey, returnToBoxIfClosed, startSession } from "./start";
import { Starter } from "./Starter";

const AgentList = lazy(() => import("../agents/AgentList").then((module) => module.AgentList));

export const HOME = "new";

export function NewSession() {
  const failed = retrying.value;
  const draftId = failed?.id ?? HOME;
  const others = failedDrafts.value.filter((draft) => draft !== failed);
  const newest = failedDrafts.value.at(-1);
  useLayoutEffect(() => void (newest && isBlank(draftOf(draftId)) && retry(newest)), [newest?.id]);

  async function start(request: SessionsCreate) {
    const chosen = picks.value;
    const key = newSessionKey();
    const stopWatching = returnToBoxIfClosed(key);
    const outcome = await startSession({ ...request, key, select: true }, draftId, HOME);
    if (outcome.started || !outcome.failedDraftId) stopWatching();
    if (outcome.started && picks.value === chosen) chooseProject(chosen.cwd ?? request.cwd);
  }

  const firstLaunch = projects.value.length === 0;
  const needsAgent =
    agentsProblem.value || installs.value.size > 0 || agents.value?.every(({ available }) => !available);
  return (
    <section class={styles.page} aria-label="New session">
      <div>
        <header>
          <h1>{firstLaunch ? "Welcome to Coppice" : "New session"}</h1>
          {firstLaunch && (
            <p>
              Choose a repository and describe a task. The agent works in a worktree of its own, so your checkout stays
              as it is.
            </p>
          )}
        </header>
        {failed && <FailedStartCallout draft={failed} home={HOME} />}
        <Starter
          draftId={draftId}
          rows={4}
          startLabel={failed ? "Try again" : "Start"}
          onStart={start}
          onPlan={(request) => startSession(request, draftId, HOME, planRun)}
          onCompare={(rivals, request) => startSession(request, draftId, HOME, (full) => startComparison(rivals, full))}
          onTeam={(name, request) =>
            startSession(request, draftId, HOME, (full) => createTeam(name, full), "Could not start the team")
          }
        />
        <OtherStarts draftId={draftId} />
        {others.length > 0 && <OtherFailedStarts drafts={others} />}
        {(firstLaunch || needsAgent || failed?.failedStart.stage === "terminal_create") && <AgentList />}
      </div>
    </section>
  );
}

export function FailedStartCallout({ draft: { id, failedStart }, home }: { draft: FailedDraft; home: string }) {
  return (
    <ProblemCallout
      title={`${agentName(failedStart.agentId)} did not start`}
      problem={failedStart.problem}
      actions={
        <Button small onClick={() => discard(id, home)}>
          Discard
        </Button>
      }
    />
  );
}

function OtherFailedStarts({ drafts }: { drafts: FailedDraft[] }) {
  return (
    <Section title="Prompts that did not start">
      <Rows>
        {drafts.map((draft) => (
          <Row
            key={draft.id}
            name={<div class="truncate">{draft.text.slice(0, 200) || count(draft.images.length, "image")}</div>}
            detail={<div class="truncate">{draft.failedStart.problem.message}</div>}
          >
            <Button small look="quiet" onClick={() => discard(draft.id, HOME)}>
              Discard
            </Button>
            <Button small onClick={() => retry(draft)}>
              Open
            </Button>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

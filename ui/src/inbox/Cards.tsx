import { Play, RotateCcw } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Approval, Dispatch, GraphId, Inbox, Loop, Session, Task, TaskId, Team } from "../api/generated";
import { ApprovalCard } from "../approvals/ApprovalCard";
import { Button } from "../components/Button";
import { CodeSpans } from "../components/CodeSpans";
import { folderName } from "../format/format";
import { cancelLoop, resumeLoop } from "../loops/actions";
import { tabOf } from "../loops/loops";
import { openChat, retryTask, showTask } from "../runs/actions";
import { nameOf } from "../runs/handles";
import { runs } from "../runs/runs";
import { ChatButton, EndAttemptMenu } from "../runs/task/AttemptActions";
import { sessions } from "../state/store";
import { TeamCard } from "../teams/TeamCard";
import { Answer, Card } from "./Card";
import { FailedTurn } from "./FailedTurn";
import styles from "./Inbox.module.css";

const AT_A_TIME = 20;

interface Props extends Partial<Inbox> {
  approvals: readonly Approval[];
  loops?: readonly Loop[];
  teams?: readonly Team[];
  /** Sessions whose turn has failed. */
  chats?: readonly Session[];
  /** In a run's own view, no card needs to name the run. */
  inRun?: boolean;
}

/** What holds an agent up comes first. */
export function Cards({
  approvals,
  loops = [],
  teams = [],
  chats = [],
  gates = [],
  questions = [],
  stalled = [],
  failed = [],
  inRun,
}: Props) {
  const [shown, setShown] = useState(AT_A_TIME);
  const entry = (id: string, card: ComponentChildren, origin: OriginProps) => (
    <div key={id} class={styles.entry}>
      <Origin {...origin} run={inRun ? undefined : origin.run} />
      {card}
    </div>
  );

  const entries = [
    ...approvals.flatMap((approval) => {
      const session = sessions.value.get(tabOf(approval.sessionKey));
      const card = session && <ApprovalCard approval={approval} session={session} waiting={0} keyboard={false} />;
      return session
        ? entry(approval.id, card, { handle: session.key, project: inRun ? undefined : session.projectRoot })
        : [];
    }),
    ...loops.map((loop) =>
      entry(loop.id, <PausedLoop loop={loop} />, {
        handle: loop.sessionKey,
        project: sessions.value.get(loop.sessionKey)?.projectRoot,
      }),
    ),
    ...teams.map((team) => entry(team.teamRunId, <TeamCard team={team} />, { run: team.run })),
    ...gates.map(({ id, run, task, from, question, options }) => {
      const card = (
        <Card label="Decision" title={question}>
          <Answer
            id={id}
            options={options}
            send={(resolution) => call("orchestration.gateResolve", { gate: id, resolution })}
          />
        </Card>
      );
      return entry(id, card, { run, task, handle: from });
    }),
    ...questions.map(({ id, run, from, text: question }) => {
      const card = (
        <Card label="Question" title={question}>
          <Answer id={id} options={[]} send={(text) => call("orchestration.reply", { id, text })} />
        </Card>
      );
      return entry(id, card, { run, handle: from });
    }),
    ...chats.map((session) =>
      entry(session.key, <FailedTurn session={session} />, { handle: session.key, project: session.projectRoot }),
    ),
    ...stalled.map((attempt) =>
      entry(attempt.id, <Stalled attempt={attempt} />, { run: attempt.run, task: attempt.task, handle: attempt.to }),
    ),
    ...failed.map((task) => entry(task.id, <FailedTask task={task} />, { run: task.run, task: task.id })),
  ];
  return (
    <>
      {entries.slice(0, shown)}
      {entries.length > shown && <Button onClick={() => setShown(shown + AT_A_TIME)}>Show more</Button>}
    </>
  );
}

interface OriginProps {
  project?: string;
  run?: GraphId;
  task?: TaskId;
  handle?: string;
}

/** Where a card comes from, as links. */
function Origin({ project, run: id, task, handle = "" }: OriginProps) {
  const run = runs.value.get(id ?? "");
  const root = project ?? run?.projectRoot;
  return (
    <div class={styles.origin}>
      {root && <span class="truncate">{folderName(root)}</span>}
      {run && (
        <button class="truncate" title="Show the run" onClick={() => showTask(run.id, task)}>
          {run.title}
        </button>
      )}
      {sessions.value.has(handle) && (
        <button class="truncate" title="Open the chat" onClick={() => openChat(handle)}>
          {nameOf(handle, id)}
        </button>
      )}
    </div>
  );
}

function PausedLoop({ loop: { id, iteration, maxIterations, reason = "" } }: { loop: Loop }) {
  const actions = (
    <>
      <Button look="quiet" title="Ends the loop. The work stays" onClick={() => cancelLoop(id)}>
        Cancel
      </Button>
      <Button icon={Play} onClick={() => resumeLoop(id)}>
        Resume
      </Button>
    </>
  );
  return (
    <Card label="Paused loop" title={`The loop paused at iteration ${iteration} of ${maxIterations}`} actions={actions}>
      <p>
        <CodeSpans text={reason} />
      </p>
    </Card>
  );
}

function Stalled({ attempt }: { attempt: Dispatch }) {
  const { id, to, sessionKey, problem } = attempt;
  const actions = (
    <>
      {sessionKey && <ChatButton sessionKey={sessionKey} />}
      <EndAttemptMenu attempt={attempt} />
    </>
  );
  return (
    <Card label="Stalled worker" title="A worker has stalled" actions={actions}>
      {problem && (
        <p>
          <CodeSpans text={[problem.message, ...problem.nextSteps].join("\n")} />
        </p>
      )}
      <Answer
        id={id}
        options={[]}
        placeholder="Tell it how to go on…"
        send={(text) => call("orchestration.send", { to, text })}
      />
    </Card>
  );
}

function FailedTask({ task }: { task: Task }) {
  const actions = (
    <>
      <Button look="quiet" onClick={() => showTask(task.run, task.id)}>
        Details
      </Button>
      <Button icon={RotateCcw} onClick={() => retryTask(task)}>
        Retry
      </Button>
    </>
  );
  return (
    <Card label="Failed task" state="failed" title={`“${task.title}” failed`} actions={actions}>
      {task.result && <p>{task.result}</p>}
    </Card>
  );
}

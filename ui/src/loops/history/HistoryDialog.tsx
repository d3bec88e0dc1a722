import { Repeat } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { agentName } from "../../agents/agents";
import { call } from "../../api/client";
import type { Loop, LoopId, Session, SessionKey } from "../../api/generated";
import { CodeSpans } from "../../components/CodeSpans";
import { Dialog } from "../../components/Dialog";
import { Menu } from "../../components/Menu";
import { Centered, Empty, Failed, Loading } from "../../components/Placeholder";
import { count, dateAndTime } from "../../format/format";
import { mirror } from "../../runs/mirror";
import { generation, sessions } from "../../state/store";
import { everyLoop, loopsOf } from "../loops";
import { Summary } from "../Summary";
import { account, loopStanding } from "../wording";
import { applyEvents } from "./details";
import styles from "./History.module.css";
import { IterationList } from "./IterationList";
import { IterationView } from "./IterationView";

export function HistoryDialog({ sessionKey, onClose }: { sessionKey: SessionKey; onClose(): void }) {
  const [chosen, choose] = useState<LoopId>();
  const session = sessions.value.get(sessionKey);
  const loops = loopsOf(sessionKey);
  const loop = loops.find(({ id }) => id === chosen) ?? loops.at(-1);
  const items = loops.toReversed().map((each) => ({
    label: each.title || "Untitled",
    detail: `${loopStanding(each).label} · ${count(each.iteration, "iteration")} · ${dateAndTime(each.createdAt)}`,
    checked: each === loop,
    run: () => choose(each.id),
  }));
  const picker = loop && loops.length > 1 && (
    <Menu label="Loops of this session" value={`${loops.indexOf(loop) + 1} of ${loops.length} loops`} items={items} />
  );
  return (
    <Dialog
      wide
      title={loop?.title ? `Loop history: ${loop.title}` : "Loop history"}
      actions={picker}
      onClose={onClose}
    >
      {loop && session ? <Iterations key={loop.id} loop={loop} session={session} /> : <NoLoop />}
    </Dialog>
  );
}

function NoLoop() {
  const problem = everyLoop.problem.value;
  return (
    <Centered>
      {problem ? (
        <Failed title="Could not list the loops" problem={problem} retry={everyLoop.load} />
      ) : everyLoop.value.value ? (
        <Empty icon={Repeat} title="This session has had no loop">
          Turn on Loop in the composer, and the agent keeps working until the task is verified.
        </Empty>
      ) : (
        <Loading>Loading the loops…</Loading>
      )}
    </Centered>
  );
}

function Iterations({ loop, session }: { loop: Loop; session: Session }) {
  const details = useMemo(
    () => mirror(() => call("loops.show", { id: loop.id }).then((value) => ({ seq: value.seq, value })), applyEvents),
    [loop.id],
  );
  useEffect(() => {
    void details.load();
    return details.stop;
  }, [details, generation.value]);

  const iterations = details.value.value?.iterations ?? [];
  const problem = details.problem.value;
  // The selection starts at the newest, and stays put as the loop goes on.
  const newestAtFirst = useMemo(() => iterations.length, [iterations.length > 0]);
  const [chosen, choose] = useState<number>();
  const iteration = iterations[(chosen ?? newestAtFirst) - 1];
  const note = account(loop, agentName);
  return (
    <>
      <div class={styles.head}>
        <Summary loop={loop} />
        {note && (
          <p>
            <CodeSpans text={note} />
          </p>
        )}
      </div>
      {iteration && !problem ? (
        <div class={styles.panes}>
          <IterationList loop={loop} iterations={iterations} selected={iteration.number} onSelect={choose} />
          <IterationView
            loop={loop}
            session={session}
            prompt={details.value.value!.prompt}
            iteration={iteration}
            previous={iterations[iteration.number - 2]}
          />
        </div>
      ) : (
        <Centered>
          {problem ? (
            <Failed title="Could not load the iterations" problem={problem} retry={details.load} />
          ) : (
            <Loading>Loading the iterations…</Loading>
          )}
        </Centered>
      )}
    </>
  );
}

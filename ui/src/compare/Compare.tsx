import { FileCheck } from "lucide-preact";
import { agentName } from "../agents/agents";
import { call } from "../api/client";
import type { Session } from "../api/generated";
import { DiffList } from "../changes/diff/DiffList";
import { showChanges } from "../changes/panel";
import { useChanges } from "../changes/useChanges";
import { Button } from "../components/Button";
import { Centered, Empty, Failed, Loading } from "../components/Placeholder";
import { StateMark } from "../components/StateMark";
import { useAction } from "../components/useAction";
import { LineCounts } from "../diff/LineCounts";
import { count, dollars } from "../format/format";
import { isBusy, stateOf } from "../session/attention";
import { approvals, sessions } from "../state/store";
import { openTab } from "../tabs/actions";
import { reportFailure, showToast } from "../toasts/toasts";
import { ApprovalCard } from "../approvals/ApprovalCard";
import styles from "./Compare.module.css";

const WHOLE = {};

async function keep({ key, title }: Session) {
  const { deleted } = await call("comparisons.keep", { sessionKey: key });
  const undo = () =>
    Promise.all(deleted.map((other) => call("sessions.restore", { key: other }))).catch(
      reportFailure("Could not restore them"),
    );
  openTab(key);
  showChanges(key, WHOLE);
  showToast({
    title: `Kept “${title}”`,
    variant: "info",
    lines: [`The rest, ${count(deleted.length, "session")}, went to the Archive.`],
    action: { label: "Undo", run: undo },
  });
}

export function Compare({ id }: { id: string }) {
  const rivals = [...sessions.value.values()].filter(({ comparison }) => comparison === id);
  return (
    <section class={styles.compare} aria-label="Comparison">
      {rivals.map((session) => (
        <Column key={session.key} session={session} />
      ))}
      {rivals.length === 0 && (
        <Centered>
          <Empty icon={FileCheck} title="Nothing to compare">
            Its sessions are in the Archive.
          </Empty>
        </Centered>
      )}
    </section>
  );
}

function Column({ session }: { session: Session }) {
  const { changes, comments } = useChanges(session, WHOLE);
  const keeping = useAction(() => keep(session).catch(reportFailure("Could not keep that one")));
  const files = changes.value?.files ?? [];
  const approval = approvals.value.find(({ sessionKey }) => sessionKey === session.key);
  return (
    <section class={styles.column} aria-label={session.title}>
      <header class="row">
        <StateMark state={stateOf(session)} />
        <h2 class="truncate">{agentName(session.agentId)}</h2>
        <LineCounts diffs={files} />
        <span class="truncate grow faint">{session.usage.costUsd ? dollars(session.usage.costUsd) : ""}</span>
        <Button small look="quiet" onClick={() => openTab(session.key)}>
          Chat
        </Button>
        <Button small disabled={keeping.running} onClick={keeping.run}>
          Keep this one
        </Button>
      </header>
      {files.length > 0 ? (
        <DiffList sessionKey={session.key} span={WHOLE} files={files} comments={comments} split={false} />
      ) : (
        <Centered>
          {changes.problem ? (
            <Failed title="Could not list the changes" problem={changes.problem} retry={changes.reload} />
          ) : changes.value ? (
            <Empty icon={FileCheck} title="No changes">
              {session.problem?.message ?? (isBusy(session) ? "The agent is at work." : "Its chat may say why.")}
            </Empty>
          ) : (
            <Loading>Looking for changes…</Loading>
          )}
        </Centered>
      )}
      {approval && (
        <footer>
          <ApprovalCard key={approval.id} approval={approval} session={session} waiting={0} keyboard={false} />
        </footer>
      )}
    </section>
  );
}

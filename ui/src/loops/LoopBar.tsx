import { signal } from "@preact/signals";
import { History, Pause, Play, X } from "lucide-preact";
import { agentName } from "../agents/agents";
import type { Loop, LoopId } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { CodeSpans } from "../components/CodeSpans";
import { focusPrompt } from "../composer/PromptBox";
import { cancelLoop, pauseLoop, resumeLoop, showLoopHistory } from "./actions";
import styles from "./LoopBar.module.css";
import { canResume, isLive } from "./presence";
import { Summary } from "./Summary";
import { account } from "./wording";

const dismissed = signal<ReadonlySet<LoopId>>(new Set());

export function LoopBar({ loop }: { loop: Loop }) {
  if (dismissed.value.has(loop.id)) return null;
  const note = account(loop, agentName);
  const resumable = canResume(loop);
  const act = (action: (id: LoopId) => unknown) => () => {
    action(loop.id);
    focusPrompt();
  };
  const dismiss = (id: LoopId) => (dismissed.value = new Set(dismissed.value).add(id));
  return (
    <section class={styles.bar} aria-label="Loop" data-loop-bar data-attention={loop.needsUser || undefined}>
      <div class="row">
        <Summary loop={loop} />
        <div class={styles.actions}>
          <Button small look="quiet" icon={History} onClick={() => showLoopHistory(loop.sessionKey)}>
            History
          </Button>
          {isLive(loop) ? (
            <>
              <Button
                small
                look={loop.needsUser ? "primary" : "plain"}
                icon={resumable ? Play : Pause}
                title={resumable ? undefined : "Lets the turn under way finish"}
                onClick={act(resumable ? resumeLoop : pauseLoop)}
              >
                {resumable ? "Resume" : "Pause"}
              </Button>
              <Button small title="Ends the loop and its turn. The work stays" onClick={act(cancelLoop)}>
                Cancel
              </Button>
            </>
          ) : (
            <IconButton small icon={X} label="Hide the loop's outcome" onClick={act(dismiss)} />
          )}
        </div>
      </div>
      {note && (
        <p>
          <CodeSpans text={note} />
        </p>
      )}
    </section>
  );
}

import { Play } from "lucide-preact";
import { call } from "../api/client";
import type { Session } from "../api/generated";
import { Button } from "../components/Button";
import { CodeSpans } from "../components/CodeSpans";
import { reportFailure } from "../toasts/toasts";
import { Card } from "./Card";

export function FailedTurn({ session: { key, problem } }: { session: Session }) {
  const dismiss = () => call("sessions.markRead", { key }).catch(reportFailure("Could not dismiss it"));
  const resume = () => call("chat.continue", { sessionKey: key }).catch(reportFailure("Could not continue"));
  return (
    <Card label="Failed turn" title="The turn failed" state="failed">
      {[problem?.message ?? "", ...(problem?.nextSteps ?? [])].map((line) => (
        <p>
          <CodeSpans text={line} />
        </p>
      ))}
      <div class="row">
        <Button icon={Play} onClick={resume}>
          Continue
        </Button>
        <Button look="quiet" onClick={dismiss}>
          Dismiss
        </Button>
      </div>
    </Card>
  );
}

import { CircleStop, MessageSquare } from "lucide-preact";
import type { Dispatch, SessionKey } from "../../api/generated";
import { Button } from "../../components/Button";
import { Menu } from "../../components/Menu";
import { useAction } from "../../components/useAction";
import { sessions } from "../../state/store";
import { endAttempt, openChat } from "../actions";

const ENDINGS = {
  Release: "Gives the task back, and does not count the attempt",
  Stop: "Counts as a failed attempt",
  Abandon: "The same, without waiting for the worker",
};

export function ChatButton({ sessionKey }: { sessionKey: SessionKey }) {
  const open = useAction(() => openChat(sessionKey));
  const title = sessions.value.has(sessionKey) ? undefined : "Restores the session from the Archive";
  return (
    <Button icon={MessageSquare} title={title} disabled={open.running} onClick={open.run}>
      {open.running ? "Restoring…" : "Open chat"}
    </Button>
  );
}

export function EndAttemptMenu({ attempt }: { attempt: Dispatch }) {
  const items = (Object.keys(ENDINGS) as (keyof typeof ENDINGS)[]).map((label) => ({
    label,
    detail: ENDINGS[label],
    run: () => endAttempt(attempt, label),
  }));
  return <Menu label="End the attempt" look="plain" icon={CircleStop} value="End" items={items} />;
}

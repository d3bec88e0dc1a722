import { useLayoutEffect, useMemo } from "preact/hooks";
import { call } from "../api/client";
import type { GraphId } from "../api/generated";
import { useAction } from "../components/useAction";
import { mirror } from "../runs/mirror";
import { generation } from "../state/store";
import { oldestOf, withEvents, withOlder } from "./history";

function mirrorOf(run: GraphId) {
  return mirror(
    () => call("orchestration.runShow", { run }).then(({ seq, mail }) => ({ seq, value: withOlder(mail) })),
    (history, events) => withEvents(run, history, events),
  );
}

export function useHistory(run: GraphId) {
  const { value: history, problem, load, stop } = useMemo(() => mirrorOf(run), [run]);
  useLayoutEffect(() => {
    void load();
    return stop;
  }, [load, generation.value]);

  const older = useAction(async () => {
    const before = oldestOf(history.peek()!)?.id;
    const { mail } = await call("orchestration.runMail", { run, before });
    // A fresh reading may have replaced what this page leads up to.
    if (oldestOf(history.peek()!)?.id === before) history.value = withOlder(mail, history.peek());
  });
  return { history: history.value, problem: problem.value, load, older };
}

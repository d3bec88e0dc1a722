import { useEffect, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/generated";
import { useLoad } from "../components/useLoad";
import { onEvents } from "../state/store";
import type { Span } from "./panel";
import { totals } from "./summary";

/** A session's changed files and comments, kept current. What is shown stays until its successor has arrived. */
export function useChanges({ key: sessionKey, worktree, status }: Session, span: Span) {
  const placed = status !== "starting" || Boolean(worktree);
  const changes = useLoad(
    () => (placed ? call("changes.list", { sessionKey, ...span }) : undefined),
    [sessionKey, span.scope, span.runId, placed],
  );
  const comments = useLoad(() => call("comments.list", { sessionKey }), [sessionKey]);
  const news = `${totals.value.get(sessionKey)?.stamp} ${status}`;
  const known = useRef(news);
  useEffect(() => {
    if (known.current !== news) changes.reload();
    known.current = news;
  }, [news]);
  useEffect(
    () =>
      onEvents((events) => {
        const concerns = events.some(
          ({ event, data }) =>
            (event === "review.changed" || event === "chat.replaced" || event === "turn.started") &&
            data.sessionKey === sessionKey,
        );
        if (concerns) [changes, comments].forEach(({ reload }) => reload());
      }),
    [sessionKey],
  );
  return { changes, comments: comments.value?.comments ?? [] };
}

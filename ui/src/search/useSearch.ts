import { call } from "../api/client";
import type { SessionKey } from "../api/generated";
import { useLoad } from "../components/useLoad";

export const MOST_IN_A_CHAT = 500;

export function useSearch(query: string, sessionKey?: SessionKey) {
  const limit = sessionKey ? MOST_IN_A_CHAT : undefined;
  return useLoad(
    async () => (query.trim() ? call("chat.search", { query, sessionKey, limit }) : { hits: [], sessions: [] }),
    [query, sessionKey],
  );
}

// The second chat, which stays beside whichever tab is selected.
import { computed, signal } from "@preact/signals";
import type { SessionKey } from "../api/generated";
import { folderName } from "../format/format";
import { besideKey } from "../preferences/preferences";
import { selectedSession, sessions } from "../state/store";
import { ask } from "../state/view";

export const besideSession = computed(() => {
  const session = sessions.value.get(besideKey.value);
  return selectedSession.value && session !== selectedSession.value ? session : undefined;
});

export const besideHasKeyboard = signal(false);

/** The one that keys, commands and the Changes panel are about. */
export const activeSession = computed(() => (besideHasKeyboard.value && besideSession.value) || selectedSession.value);

export function chooseBeside(own: SessionKey) {
  const others = [...sessions.value.values()]
    .filter(({ key }) => key !== own)
    .sort((a, b) => b.updatedAt - a.updatedAt);
  ask("Show beside this chat", "There is no other session.", () =>
    others.map(({ key, title, projectRoot }) => ({
      label: title,
      detail: folderName(projectRoot),
      run: () => (besideKey.value = key),
    })),
  );
}

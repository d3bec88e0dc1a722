import { MessageSquare, TextSearch, Workflow } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { Failed } from "../components/Placeholder";
import { folderName } from "../format/format";
import { openRun, runs } from "../runs/runs";
import { openHit } from "../search/openHit";
import { useSearch } from "../search/useSearch";
import { commands, type Command } from "../shortcuts/commands";
import { sessions } from "../state/store";
import { openTab } from "../tabs/actions";
import { matching } from "./matching";
import { Picker } from "./Picker";

const PLACES_AT_FIRST = 5;
const MOST_PLACES = 30;

function places(): Command[] {
  const heading = "Sessions and runs";
  const recent = [...sessions.value.values()].sort((a, b) => b.updatedAt - a.updatedAt);
  return [
    ...recent.map(({ key, title, projectRoot }) => ({
      heading,
      icon: MessageSquare,
      label: title,
      detail: folderName(projectRoot),
      run: () => openTab(key),
    })),
    ...[...runs.value.values()].map(({ id, title, projectRoot }) => ({
      heading,
      icon: Workflow,
      label: title,
      detail: folderName(projectRoot),
      run: () => openRun(id),
    })),
  ];
}

export function Palette({ onClose }: { onClose(): void }) {
  const [query, setQuery] = useState("");
  const offered = useMemo(() => commands().map((command) => ({ ...command, heading: "Commands" })), []);
  const { value: found, problem, reload } = useSearch(query);
  const hits = (found?.hits ?? []).map((hit) => {
    const session = found!.sessions.find(({ key }) => key === hit.sessionKey)!;
    const detail = session.archivedAt ? `${session.title} (archived)` : session.title;
    return {
      heading: "In transcripts",
      icon: TextSearch,
      label: hit.snippet,
      detail,
      run: () => openHit(session, hit.itemId, query),
    };
  });
  const [going, doing] = [
    matching(places(), query).slice(0, query ? MOST_PLACES : PLACES_AT_FIRST),
    matching(offered, query),
  ];
  const namesCommand = query && doing[0]?.label.toLowerCase().startsWith(query.toLowerCase());
  const items = [...(namesCommand ? [...doing, ...going] : [...going, ...doing]), ...hits];
  return (
    <Picker
      label="Search sessions, commands and transcripts"
      query={query}
      items={items}
      onQuery={setQuery}
      onClose={onClose}
    >
      {problem ? (
        <Failed title="Could not search the transcripts" problem={problem} retry={reload} />
      ) : (
        items.length === 0 && (found ? "Nothing matches." : "Searching…")
      )}
    </Picker>
  );
}

import { Copy, FilePen, Users } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { agentName, agents } from "../../agents/agents";
import { call } from "../../api/client";
import type { Definition, Session } from "../../api/generated";
import { Button, IconButton } from "../../components/Button";
import { Callout, ProblemCallout } from "../../components/Callout";
import { copyText } from "../../components/clipboard";
import { Menu } from "../../components/Menu";
import { Failed, Loading } from "../../components/Placeholder";
import { useAction } from "../../components/useAction";
import { useProjectLoad } from "../../projects/useProjectDetails";
import { askForTrust } from "../../state/view";
import { MemberList } from "../MemberList";
import { leads } from "../membership";
import { chooseTeam, teamChoice } from "./choice";
import { canStart, chosenOf, inMenuOrder, originOf } from "./definitions";
import styles from "./Start.module.css";

interface Props {
  cwd?: string;
  /** It takes the place of the definition's lead. */
  lead?: Session;
  /** Gets the chosen definition's name while that can start. */
  onReady(name?: string): void;
}

export function TeamPicker({ cwd, lead, onReady }: Props) {
  const { value, problem, reload } = useProjectLoad(() => call("teams.definitions", { cwd }), cwd);
  const chosen = value && chosenOf(value.definitions, teamChoice.value.name);
  const ready = chosen && canStart(chosen) ? chosen.name : undefined;
  useLayoutEffect(() => onReady(ready), [ready]);
  const copy = useAction(() => call("teams.copy", { name: chosen!.name, cwd }).then(reload));

  if (problem) return <Failed title="Could not list the teams" problem={problem} retry={reload} />;
  if (!chosen) return <Loading>Reading the teams…</Loading>;

  const { name, description, path } = chosen;
  const members = chosen.members.map((member) =>
    lead && leads(member) ? { ...member, agent: lead.agentId, model: lead.model } : member,
  );
  const missing = agents.value?.filter(({ id, available }) => !available && members.some(({ agent }) => agent === id));
  const items = inMenuOrder(value.definitions).map((each) => ({
    label: each.name,
    heading: originOf(each),
    detail: each.problem ? "Has a mistake" : each.untrusted ? "Not trusted yet" : each.description,
    checked: each === chosen,
    run: () => chooseTeam({ name: each.name }),
  }));
  return (
    <div class={styles.picker} role="group" aria-label="Team options">
      <div class="row">
        <Menu label="Team" look="plain" icon={Users} value={name} items={items} />
        <span class="truncate grow faint" title={description}>
          {description}
        </span>
        {!path && (
          <Button
            small
            look="quiet"
            icon={FilePen}
            title="Makes a file of your own, which takes this team's place"
            disabled={copy.running}
            onClick={() => (chooseTeam({ name }), copy.run())}
          >
            Copy to edit
          </Button>
        )}
      </div>
      {members.length > 0 && <MemberList members={members} />}
      {path && !chosen.problem && (
        <div class="row faint">
          <code class="truncate" title={path}>
            {path}
          </code>
          <IconButton small icon={Copy} label="Copy the file's path" onClick={() => copyText(path)} />
        </div>
      )}
      {copy.problem && <ProblemCallout title="Could not copy the team" problem={copy.problem} />}
      <Obstacle definition={chosen} cwd={cwd} reload={reload} />
      {ready && missing && missing.length > 0 && (
        <Callout variant="warning">
          <p>
            Install {missing.map(({ id }) => agentName(id)).join(" and ")} in Settings, or this team will not start.
          </p>
        </Callout>
      )}
    </div>
  );
}

function Obstacle({ definition, cwd, reload }: { definition: Definition; cwd?: string; reload(): void }) {
  if (definition.problem) return <Failed title="This team has a mistake" problem={definition.problem} retry={reload} />;
  if (!definition.untrusted || !cwd) return null;
  const trust = (
    <Button small onClick={() => askForTrust(cwd)}>
      Review and trust
    </Button>
  );
  return (
    <Callout variant="warning" actions={trust}>
      <p>This team comes from the project, and is new or has changed. Read its file before you trust it.</p>
    </Callout>
  );
}

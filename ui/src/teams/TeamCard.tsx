import { Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Team } from "../api/generated";
import { Button } from "../components/Button";
import { useAction } from "../components/useAction";
import { Answer, Card } from "../inbox/Card";
import { runs } from "../runs/runs";
import { resumeTeam } from "./actions";
import { ConfirmStop } from "./Endings";
import { leads } from "./membership";

/** In the inbox: a team that has no lead, or has come to a standstill. */
export const TeamCard = ({ team }: { team: Team }) =>
  team.status === "orphaned" ? <Orphaned team={team} /> : <Standstill team={team} />;

function Orphaned({ team }: { team: Team }) {
  const resume = useAction(() => resumeTeam(team));
  const actions = (
    <Button icon={Play} disabled={resume.running} onClick={resume.run}>
      {resume.running ? "Resuming…" : "Resume"}
    </Button>
  );
  return (
    <Card label="Team with no lead" title="A team has no lead" actions={actions}>
      <p>{team.reason} Resume the team to give it a new one.</p>
    </Card>
  );
}

function Standstill({ team }: { team: Team }) {
  const [stopping, setStopping] = useState(false);
  const { teamRunId } = team;
  const run = runs.value.get(team.run);
  const lead = team.members.find(leads)!;
  const actions = (
    <Button look="quiet" onClick={() => setStopping(true)}>
      Stop…
    </Button>
  );
  return (
    <Card label="Idle team" title="Nobody in a team is working" actions={actions}>
      <p>{lead.problem ? `The lead has failed: ${lead.problem}` : "The lead has not reported."}</p>
      <Answer
        id={teamRunId}
        options={[]}
        placeholder="Tell the lead how to go on…"
        send={(text) => call("orchestration.send", { to: lead.name, text, teamRunId })}
      />
      {stopping && run && <ConfirmStop run={run} teamRunId={teamRunId} onClose={() => setStopping(false)} />}
    </Card>
  );
}

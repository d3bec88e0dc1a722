import { Section } from "../components/Page";
import { dateAndTime } from "../format/format";
import { Decisions } from "../runs/Decisions";
import shared from "../runs/Run.module.css";
import { describeSpent, totalSpent } from "../runs/spending";
import { sessions } from "../state/store";
import { MemberList } from "./MemberList";
import type { TeamProps } from "./TeamView";

/** The side panel while no task is selected. */
export function TeamOverview({ team, run, details }: TeamProps) {
  const usage = team.members.flatMap(({ sessionKey = "" }) => sessions.value.get(sessionKey)?.usage ?? []);
  const spent = describeSpent(totalSpent({ tokens: 0 }, usage)).join(", ");
  return (
    <aside class={shared.panel} aria-label="About the team">
      <Section title="Objective">
        <p class={shared.text}>{run.objective}</p>
      </Section>
      <Section title="Members">
        <MemberList members={team.members} />
      </Section>
      <dl class={shared.facts}>
        <dt>Team</dt>
        <dd>{team.teamName}</dd>
        <dt>Created</dt>
        <dd>{dateAndTime(team.createdAt)}</dd>
        {spent && (
          <>
            <dt>Used</dt>
            <dd title="What the members' agents report, over their whole sessions">{spent}</dd>
          </>
        )}
      </dl>
      <Decisions gates={details.gates} />
    </aside>
  );
}

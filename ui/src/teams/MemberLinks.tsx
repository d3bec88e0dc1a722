import type { Run, Team } from "../api/generated";
import { shownRun } from "../runs/runs";
import { isBusy, needsUser } from "../session/attention";
import { SessionLink } from "../sidebar/ProjectGroup";
import styles from "../sidebar/Sidebar.module.css";
import { selectedKey, sessions } from "../state/store";
import { page } from "../state/view";
import { MemberName } from "./MemberName";
import { holds, isLive } from "./membership";
import { memberStanding } from "./standing";

function seated(team: Team) {
  return team.members.flatMap((member) => {
    const session = sessions.value.get(member.sessionKey ?? "");
    return session && holds(team, session) ? [{ member, session }] : [];
  });
}

/** An ended team's members are folded away, until it or one of them is of interest. */
export function isUnfolded(team: Team, run: Run): boolean {
  if (isLive(team) || shownRun.value === run.id) return true;
  const selected = !page.value && selectedKey.value;
  return seated(team).some(({ session }) => session.key === selected || isBusy(session) || needsUser(session));
}

/** A team's members in the sidebar. */
export function MemberLinks({ team, run }: { team: Team; run: Run }) {
  if (!isUnfolded(team, run)) return null;
  return (
    <div class={styles.members} role="group" aria-label={`Members of ${run.title}`}>
      {seated(team).map(({ member, session }) => (
        <SessionLink key={session.key} session={session} standing={memberStanding(member, team, sessions.value)}>
          <MemberName member={member} />
        </SessionLink>
      ))}
    </div>
  );
}

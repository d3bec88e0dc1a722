import type { Team } from "../api/generated";
import { StateMark } from "../components/StateMark";
import { sessions } from "../state/store";
import { MemberName } from "./MemberName";
import styles from "./Roster.module.css";
import { memberStanding } from "./standing";

/** Every member's state at a glance, since their chats may not all fit. */
export function Roster({ team, onChoose }: { team: Team; onChoose(name: string): void }) {
  return (
    <div class={styles.roster} role="group" aria-label="Team members">
      {team.members.map((member) => {
        const standing = memberStanding(member, team, sessions.value);
        return (
          <button key={member.name} title={`${member.name}: ${standing.label}`} onClick={() => onChoose(member.name)}>
            <StateMark {...standing} />
            <MemberName member={member} />
          </button>
        );
      })}
    </div>
  );
}

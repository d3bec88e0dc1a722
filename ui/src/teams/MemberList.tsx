import { agentName } from "../agents/agents";
import type { Member } from "../api/generated";
import styles from "./MemberList.module.css";
import { MemberName } from "./MemberName";
import { leads } from "./membership";

export function describeMember(member: Member): string {
  const role = leads(member) && member.name !== "lead" && "lead";
  return [role, agentName(member.agent), member.model].filter(Boolean).join(", ");
}

export function MemberList({ members }: { members: Member[] }) {
  return (
    <ul class={styles.members} aria-label="Members">
      {members.map((member) => (
        <li key={member.name}>
          <MemberName member={member} />
          <span class="truncate faint">{describeMember(member)}</span>
        </li>
      ))}
    </ul>
  );
}

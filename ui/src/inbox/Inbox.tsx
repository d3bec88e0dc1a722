import { Inbox as InboxIcon } from "lucide-preact";
import { Page } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { loopsNeedingUser } from "../loops/loops";
import { approvals } from "../state/store";
import { teamsNeedingUser } from "../teams/teams";
import { Cards } from "./Cards";
import { failedSessions, inbox, inboxCount, inboxProblem, loadInbox } from "./waiting";

export function Inbox() {
  const problem = inboxProblem.value;
  const amount = inboxCount.value;
  return (
    <Page title="Inbox" summary={amount > 0 ? `${amount} waiting for you` : undefined}>
      {problem && <Failed title="Could not load what waits in the runs" problem={problem} retry={loadInbox} />}
      {!inbox.value && !problem && <Loading>Loading the inbox…</Loading>}
      {amount > 0 && (
        <Cards
          approvals={approvals.value}
          loops={loopsNeedingUser.value}
          teams={teamsNeedingUser.value}
          chats={failedSessions.value}
          {...inbox.value}
        />
      )}
      {amount === 0 && inbox.value && !problem && (
        <Empty icon={InboxIcon} title="Nothing waits for you">
          Approvals, questions, decisions, stuck loops and teams, and failures from every session and run come here.
        </Empty>
      )}
    </Page>
  );
}

import { ChartColumn } from "lucide-preact";
import { agentName } from "../agents/agents";
import { call } from "../api/client";
import type { UsageDay } from "../api/generated";
import { Page, Section } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { Row, Rows } from "../components/Rows";
import { useLoad } from "../components/useLoad";
import { useOnReturn } from "../components/useOnReturn";
import { dollars, tokens } from "../format/format";

function spent(entries: UsageDay[]): string {
  const total = (of: (entry: UsageDay) => number) => entries.reduce((sum, entry) => sum + of(entry), 0);
  const cost = total(({ costUsd = 0 }) => costUsd);
  return `${tokens(total((entry) => entry.inputTokens + entry.outputTokens))} tokens${cost ? ` · ${dollars(cost)}` : ""}`;
}

const dayName = (day: string) => new Date(`${day}T12:00`).toLocaleDateString([], { dateStyle: "full" });

export function Usage() {
  const { value, problem, reload } = useLoad(() => call("usage.list", {}), []);
  useOnReturn(reload);
  const days = value?.days ?? [];
  return (
    <Page
      title="Usage"
      summary={
        days.length > 0 && `${spent(days)} in the last 30 days. Cost is what the agents report, and Codex reports none.`
      }
    >
      {problem && <Failed title="Could not load the usage" problem={problem} retry={reload} />}
      {!value && !problem && <Loading>Loading the usage…</Loading>}
      {value && days.length === 0 && (
        <Empty icon={ChartColumn} title="Nothing used in the last 30 days">
          Tokens and cost are listed here for each day and session.
        </Empty>
      )}
      {[...Map.groupBy(days, ({ day }) => day)].map(([day, entries]) => (
        <Section key={day} title={dayName(day)} actions={<span class="faint">{spent(entries)}</span>}>
          <Rows>
            {entries.map((entry) => (
              <Row
                key={entry.sessionKey}
                name={<div class="truncate">{entry.title}</div>}
                detail={`${agentName(entry.agentId)} · ${tokens(entry.inputTokens)} in, ${tokens(entry.outputTokens)} out`}
              >
                {entry.costUsd !== undefined && dollars(entry.costUsd)}
              </Row>
            ))}
          </Rows>
        </Section>
      ))}
    </Page>
  );
}

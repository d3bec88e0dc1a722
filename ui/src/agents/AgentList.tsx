import { Check, Download } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Agent } from "../api/generated";
import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { Section } from "../components/Page";
import { Failed, Loading } from "../components/Placeholder";
import { Row, Rows } from "../components/Rows";
import { StateMark } from "../components/StateMark";
import { agentName, agents, agentsProblem, installAgent, installs, loadAgents } from "./agents";

const lookForAgents = () => void loadAgents({ versions: true });

export function AgentList() {
  useEffect(lookForAgents, []);
  const lookAgain = (
    <Button small look="quiet" onClick={lookForAgents}>
      Look again
    </Button>
  );
  return (
    <Section title="Agents" actions={lookAgain}>
      {agentsProblem.value ? (
        <Failed title="Could not list the agents" problem={agentsProblem.value} retry={lookForAgents} />
      ) : agents.value ? (
        <Rows>
          {agents.value.map((agent) => (
            <AgentRow key={agent.id} agent={agent} />
          ))}
        </Rows>
      ) : (
        <Loading>Looking for agents…</Loading>
      )}
      {[...installs.value].map(
        ([id, { problem }]) =>
          problem && <ProblemCallout title={`Could not install ${agentName(id)}`} problem={problem} />,
      )}
    </Section>
  );
}

function AgentRow({ agent }: { agent: Agent }) {
  const progress = installs.value.get(agent.id)?.progress;
  if (progress) {
    return (
      <Row
        name={agent.name}
        detail={
          <div role="status" class="truncate">
            {progress}
          </div>
        }
      >
        <StateMark state="working" label="Installing" />
      </Row>
    );
  }
  if (agent.available) {
    return (
      <Row name={agent.name} detail={agent.problem ?? (agent.version ? `Version ${agent.version}` : "Ready to use")}>
        <Check color="var(--done)" />
        <span class="faint">Found</span>
      </Row>
    );
  }
  return (
    <Row name={agent.name} detail={<CodeSpans text={agent.problem ?? "Not found"} />}>
      {agent.package && (
        <Button
          icon={Download}
          aria-label={`Install ${agent.name}`}
          title={`Installs ${agent.package} from npm, for Coppice only`}
          onClick={() => installAgent(agent.id)}
        >
          Install
        </Button>
      )}
    </Row>
  );
}

import { call } from "../api/client";
import type { Problem, ProjectDetails } from "../api/generated";
import { Button } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { useLoad, type Loaded } from "../components/useLoad";
import { focusPrompt } from "../composer/PromptBox";
import { count } from "../format/format";
import { asksForTrust } from "../projects/useProjectDetails";
import { askForTrust } from "../state/view";
import { needsRepository, type Choices } from "./choices";
import { browseForProject, pick } from "./picks";

const NO_WORKTREE = {
  folder: "This folder is not a git repository",
  no_commits: "This repository has no commits yet",
};

interface Props {
  choices: Choices;
  details: Loaded<ProjectDetails>;
  settingsProblem?: Problem;
}

/** What the user should know before starting in this project. */
export function ProjectAdvice({
  choices: { cwd, place },
  details: { value: details, problem },
  settingsProblem,
}: Props) {
  function workInFolder() {
    pick({ place: { type: "folder" } });
    focusPrompt();
  }
  return (
    <>
      {settingsProblem && <ProblemCallout title="The settings file has a mistake" problem={settingsProblem} />}
      {problem && (
        <ProblemCallout
          title="Could not open this project"
          problem={problem}
          actions={
            <Button small onClick={browseForProject}>
              Choose another…
            </Button>
          }
        />
      )}
      {details && details.kind !== "repository" && needsRepository(place) && (
        <Callout
          variant="warning"
          title={NO_WORKTREE[details.kind]}
          actions={
            <Button small onClick={workInFolder}>
              Work in the folder
            </Button>
          }
        >
          <p>So it cannot have worktrees. The agent can edit the folder itself, but Coppice cannot undo that.</p>
        </Callout>
      )}
      {details?.kind === "repository" && place.type === "new" && (
        <BehindRemote repoRoot={details.root} baseRef={place.base} />
      )}
      {cwd && details && asksForTrust(details) && (
        <Callout
          variant="info"
          actions={
            <Button small onClick={() => askForTrust(cwd)}>
              Review and trust
            </Button>
          }
        >
          <p>This project’s own commands and agent settings stay off until you trust it.</p>
        </Callout>
      )}
    </>
  );
}

function BehindRemote({ repoRoot, baseRef }: { repoRoot: string; baseRef?: string }) {
  const base = useLoad(() => call("worktrees.base", { repoRoot, baseRef }), [repoRoot, baseRef]).value;
  if (!base?.behind || !base.upstream) return null;
  const useUpstream = (
    <Button small onClick={() => pick({ place: { type: "new", base: base.upstream } })}>
      Start from {base.upstream}
    </Button>
  );
  return (
    <Callout variant="warning" actions={useUpstream}>
      <p>
        {base.baseRef} is {count(base.behind, "commit")} behind {base.upstream}.
      </p>
    </Callout>
  );
}

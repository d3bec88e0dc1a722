import { Folder, FolderOpen, GitBranch, GitFork } from "lucide-preact";
import { call } from "../api/client";
import type { ProjectDetails, Worktree } from "../api/generated";
import { pickFolder } from "../api/shell";
import { Button } from "../components/Button";
import { Menu, type MenuItem } from "../components/Menu";
import { folderName } from "../format/format";
import { projects } from "../state/store";
import { reportFailure } from "../toasts/toasts";
import { worktrees } from "../worktrees/worktrees";
import type { Choices, Place } from "./choices";
import { browseForProject, chooseProject, pick } from "./picks";

const PLACES = {
  new: { label: "New worktree", detail: "A fresh checkout on a new branch" },
  branch: { label: "Existing branch", detail: "A fresh checkout of a branch that you have" },
  folder: { label: "Project folder", detail: "The agent edits your own checkout" },
};

/** Which project, and where in it the agent works. */
export function PlacePickers({ choices: { cwd, place }, details }: { choices: Choices; details?: ProjectDetails }) {
  if (!cwd) {
    return (
      <Button icon={FolderOpen} onClick={browseForProject}>
        Choose a project…
      </Button>
    );
  }
  const projectItems: MenuItem[] = [
    ...projects.value.map(({ root, name }) => ({
      heading: "Recent projects",
      label: name,
      detail: root,
      checked: root === cwd,
      run: () => chooseProject(root),
    })),
    { label: "Open a folder…", icon: FolderOpen, run: browseForProject },
  ];
  const name = projects.value.find(({ root }) => root === cwd)?.name ?? folderName(cwd);
  return (
    <>
      <Menu label="Project" icon={Folder} value={name} items={projectItems} />
      {(!details || details.kind === "repository") && (
        <>
          <Menu
            label="Work in"
            icon={GitFork}
            value={place.type === "own" ? place.name : PLACES[place.type].label}
            items={placeItems(place, details)}
          />
          <BranchPicker place={place} branches={details?.branches ?? []} />
        </>
      )}
    </>
  );
}

function placeItems(place: Place, details?: ProjectDetails): MenuItem[] {
  const heading = "Your own worktrees";
  const own = [...(worktrees.value?.values() ?? [])].filter(
    ({ ownerKind, removedAt, repoRoot }) => ownerKind === "manual" && !removedAt && repoRoot === details?.root,
  );
  return [
    ...(["new", "branch", "folder"] as const).map((type) => ({
      ...PLACES[type],
      checked: place.type === type,
      run: () => pick({ place: { type } }),
    })),
    ...own.map((worktree) => ({
      heading,
      label: worktree.name,
      detail: worktree.branch,
      checked: place.type === "own" && place.path === worktree.path,
      run: () => workIn(worktree),
    })),
    { heading, label: "Open a worktree…", icon: FolderOpen, run: browseForWorktree },
  ];
}

function BranchPicker({ place, branches }: { place: Place; branches: string[] }) {
  if (place.type !== "new" && place.type !== "branch") return null;
  const isBase = place.type === "new";
  const chosen = isBase ? place.base : place.branch;
  const items = branches.map((branch) => ({
    label: branch,
    checked: branch === chosen,
    run: () => pick({ place: isBase ? { type: "new", base: branch } : { type: "branch", branch } }),
  }));
  const value = isBase ? `from ${chosen ?? "the current commit"}` : (chosen ?? "Choose a branch");
  return <Menu label={isBase ? "Base branch" : "Branch"} icon={GitBranch} value={value} items={items} />;
}

function workIn({ repoRoot, path, name }: Worktree) {
  pick({ cwd: repoRoot, place: { type: "own", path, name } });
}

async function browseForWorktree() {
  const path = await pickFolder();
  if (path) await call("worktrees.adopt", { path }).then(workIn, reportFailure("Could not open that worktree"));
}

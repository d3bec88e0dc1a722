//! The engine is killed at each step, and the next one finishes or undoes what was under way.

use std::path::Path;

use coppice_testkit::{Value, json};

use crate::world::{MANY_FILES, Tree, World};

const WORK: &str =
    "echo two > a.txt; git commit -qam Work; echo staged > a.txt; git add .; echo edit > a.txt; echo key > .env";

impl World {
    /// Starts an engine that dies at `step` of the call, and then another.
    fn crash(&mut self, step: &str, method: &str, params: Value) {
        self.restart(&[("COPPICE_FAIL_AT", step)]);
        assert!(self.begin(method, params).outcome().is_none(), "the engine never reached {step}");
        self.restart(&[]);
    }

    /// The record, the folder and git agree on whether the worktree is live.
    fn is_live(&self, tree: &Tree, step: &str) -> bool {
        let live = self.record(tree).get("removedAt").is_none();
        assert_eq!((tree.path.exists(), self.listed_by_git(&tree.repo) == 2), (live, live), "{step}");
        live
    }

    fn assert_no_trace(&self, repo: &Path, step: &str) {
        assert!(self.records().is_empty(), "{step}");
        self.gc();
        assert_eq!(self.listed_by_git(repo), 1, "{step}");
        assert_eq!(self.sh(repo, "git for-each-ref --format='%(refname)'"), "refs/heads/main", "{step}");
        assert_eq!(self.sh(self.home(), "find worktrees -type f"), "", "{step}");
    }
}

#[test]
fn while_creating() {
    let mut world = World::new();
    let repo = world.repo("");
    for step in ["create.recorded", "create.registered", "create.filled", "create.furnished"] {
        world.crash(step, "worktrees.create", json!({"repoRoot": repo, "name": "job"}));
        world.assert_no_trace(&repo, step);
    }
    assert_eq!(world.create_with(&repo, json!({"name": "job"})).branch, "coppice/job");
}

#[test]
fn while_claiming_a_spare() {
    let mut world = World::new();
    let repo = world.repo(MANY_FILES);
    let first = world.create(&repo);
    world.spare(&first);
    world.crash("create.filled", "worktrees.create", json!({"repoRoot": repo}));
    assert_eq!((world.records().len(), world.listed_by_git(&repo)), (1, 2));
    assert_eq!(world.observe(&world.create(&repo).path), world.observe(&first.path));
}

#[test]
fn while_archiving_shrinking_or_restoring() {
    let mut world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, WORK);
    let before = world.observe(&tree.path);
    let archiving = ["archive.recorded", "archive.pinned", "archive.unlisted", "archive.moved"];
    let shrinking = ["compact.recorded", "compact.dropped"];
    let restoring = ["restore.expanded", "restore.recorded", "restore.moved", "restore.listed", "restore.reattached"];
    for step in [&archiving[..], &shrinking, &restoring].concat() {
        if archiving.contains(&step) {
            world.crash(step, "worktrees.remove", tree.params());
        } else if shrinking.contains(&step) {
            world.archive(&tree);
            world.crash(step, "worktrees.gc", json!({}));
            world.gc();
        } else {
            world.archive(&tree);
            world.gc();
            world.sh(&tree.repo, &format!("git branch -D {}", tree.branch));
            world.crash(step, "worktrees.restore", tree.params());
        }
        if !world.is_live(&tree, step) {
            world.prune_everything(&tree.repo);
            world.restore(&tree);
        }
        assert_eq!(world.observe(&tree.path), before, "{step}");
    }
}

#[test]
fn while_deleting_a_session() {
    let mut world = World::new();
    let (key, tree) = world.start(&world.repo(""), json!({}));
    world.sh(&tree.path, WORK);
    let before = world.observe(&tree.path);
    for step in ["archive.recorded", "archive.unlisted"] {
        world.crash(step, "sessions.delete", json!({"key": key}));
        world.call("sessions.restore", json!({"key": key}));
        world.ask(&key, "Hello");
        assert_eq!(world.observe(&tree.path), before, "{step}");
    }
}

#[test]
fn while_purging() {
    let mut world = World::new();
    let repo = world.repo("");
    for step in ["purge.recorded", "purge.emptied"] {
        let tree = world.create(&repo);
        world.sh(&tree.path, WORK);
        world.archive(&tree);
        world.crash(step, "worktrees.purge", tree.params());
        world.assert_no_trace(&repo, step);
    }
}

#[test]
fn while_merging_or_undoing_a_merge() {
    let mut world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, "echo two > a.txt");
    let steps = [
        ("worktrees.merge", "merge.recorded", false),
        ("worktrees.merge", "merge.advanced", true),
        ("worktrees.undoMerge", "merge.recorded", true),
        ("worktrees.undoMerge", "merge.advanced", false),
    ];
    for (method, step, merged) in steps {
        world.crash(step, method, tree.params());
        assert_eq!(world.record(&tree).get("merged").is_some(), merged, "{method} at {step}");
        assert_eq!(world.sh(&tree.repo, "git status --porcelain; cat a.txt"), if merged { "two" } else { "one" });
        assert_eq!(world.sh(&tree.path, "git status --porcelain; cat a.txt"), "two");
    }
}

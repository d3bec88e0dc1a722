//! The check runs on a merge's result, in the project's merge worktree.

use coppice_testkit::{json, text};

use crate::world::World;

#[test]
fn a_failed_check_shows_its_output_and_changes_nothing() {
    let (world, tree) = World::diverged("touch ours.txt", "touch theirs.txt; git add .; git commit -qm Theirs");
    world
        .trust_commands(&tree.repo, "check = 'if test -f ours.txt -a -f theirs.txt; then echo they clash; exit 1; fi'");
    let seen = || (world.observe(&tree.repo), world.observe(&tree.path).files);
    let before = seen();
    let outcome = world.merge(&tree, json!({}));
    assert!(outcome["status"] == "check_failed" && text(&outcome["output"]).contains("they clash"), "{outcome}");
    assert_eq!(seen(), before);
    assert_eq!(world.merge(&tree, json!({"check": false}))["status"], "merged");
}

#[test]
fn an_untrusted_check_neither_runs_nor_is_skipped() {
    let config = "mkdir .coppice; echo \"check = 'touch ~/ran'\" > .coppice/config.toml";
    let (world, tree) = World::diverged("echo two > a.txt", config);
    assert_eq!(world.refusal("worktrees.merge", tree.params())["code"], "untrusted");
    assert_eq!(world.sh(&tree.repo, "test ! -e ~/ran; cat a.txt"), "one");
}

#[test]
fn the_merge_worktree_is_set_up_once_and_kept_warm() {
    let (world, tree) = World::diverged("", "echo .env > .worktreeinclude");
    world.trust_commands(&tree.repo, "setup = 'mkdir -p node_modules; echo setup >> node_modules/log'");
    let check = "test ! -e stray -a -n \"$COPPICE_PORT\" && touch stray && cat .env >> node_modules/log && cp node_modules/log ~/log";
    for (round, file) in ["a.txt", "a.txt", "package-lock.json"].iter().enumerate() {
        world.sh(&tree.repo, &format!("echo check{round} > .env"));
        world.sh(&tree.path, &format!("echo {round} > {file}"));
        assert_eq!(world.merge(&tree, json!({"check": check}))["status"], "merged");
    }
    assert_eq!(world.sh(&tree.repo, "xargs < ~/log"), "setup check0 check1 setup check2");
    assert_eq!(world.records().len(), 1);
}

#[test]
fn a_deleted_merge_worktree_is_made_again_and_an_unused_one_goes() {
    let (mut world, tree) = World::diverged("", "");
    for round in 0..2 {
        world.sh(&tree.path, &format!("rm -rf ../_merge; echo {round} > a.txt"));
        assert_eq!(world.merge(&tree, json!({"check": format!("grep {round} a.txt")}))["status"], "merged");
    }
    world.restart(&[("COPPICE_GC_DAYS_AHEAD", "31")]);
    world.gc();
    assert!(world.listed_by_git(&tree.repo) == 2 && !tree.path.with_file_name("_merge").exists());
}

#[test]
fn a_commit_made_during_the_check_is_kept_and_checked_too() {
    let (world, tree) = World::diverged("echo two > a.txt", "");
    let check = "echo run >> ~/runs; test -f late.txt || (cd \"$COPPICE_PROJECT\"; touch late.txt; git add .; git commit -m Late)";
    assert_eq!(world.merge(&tree, json!({"check": check}))["status"], "merged");
    assert_eq!(world.sh(&tree.repo, "git status --porcelain; cat a.txt late.txt ~/runs"), "two\nrun\nrun");
}

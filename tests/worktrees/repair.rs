//! What the user, or another tool, does to a worktree behind Coppice's back.

use coppice_testkit::{json, text};

use crate::world::{WITH_SUBMODULE, World};

const WORK: &str = "echo staged > a.txt; git add a.txt; echo draft > notes.txt";

/// Sends a message that cannot run, and gives the session's problem.
fn problem(world: &World, key: &str) -> String {
    assert_eq!(world.wait_for_turn(&world.send(key, "Hello")), "error");
    world.session(key)["problem"].to_string()
}

#[test]
fn a_deleted_folder_is_reported_and_gets_back_what_was_staged() {
    let world = World::new();
    let repo = world.repo("");
    let ((key, tree), (other, _)) = (world.start(&repo, json!({})), world.start(&repo, json!({})));
    world.sh(&tree.path, &format!("{WORK}; rm -rf \"$PWD\""));
    let problem = problem(&world, &key);
    assert!(problem.contains("was deleted") && problem.contains("worktree repair"), "{problem}");
    world.ask(&other, "Hello");
    world.call("worktrees.repair", tree.params());
    world.ask(&key, "@@exec touch again");
    assert_eq!(world.sh(&tree.path, "git status --porcelain"), "M  a.txt\n?? again");
}

#[test]
fn a_deleted_folder_that_a_tool_made_again_does_not_pass_for_deleted_files() {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, "tree=$PWD; cd ..; rm -rf \"$tree\"; mkdir \"$tree\"; echo newer > \"$tree/a.txt\"");
    assert_eq!(world.refusal("worktrees.merge", tree.params())["code"], "invalid_state");
    world.call("worktrees.repair", tree.params());
    assert_eq!(world.sh(&tree.path, "git status --porcelain; cat a.txt"), " M a.txt\nnewer");
}

#[test]
fn a_session_whose_folder_git_removed_can_be_deleted_and_restored() {
    let world = World::new();
    let (key, tree) = world.start(&world.repo(""), json!({}));
    world.sh(&tree.path, "echo two > a.txt; git commit -qam Work; git worktree remove .");
    assert_eq!(world.delete(&key), json!({"deleted": true}));
    world.call("sessions.restore", json!({"key": key}));
    assert_eq!(world.sh(&tree.path, "git status --porcelain; cat a.txt"), "two");
}

#[test]
fn a_moved_repository_is_reported_and_followed() {
    let mut world = World::new();
    let (repo, moved) = (world.repo(WITH_SUBMODULE), world.path("moved"));
    let ((key, live), archived) = (world.start(&repo, json!({})), world.create(&repo));
    let before = [&live, &archived].map(|tree| {
        world.sh(&tree.path, WORK);
        world.observe(&tree.path)
    });
    world.archive(&archived);
    world.gc();
    std::fs::rename(&repo, &moved).unwrap();
    world.restart(&[]);
    assert!(problem(&world, &key).contains("no longer at"));
    assert_eq!(world.refusal("worktrees.restore", archived.params())["data"]["needs"], "repoRoot");

    let stranger = json!({"id": live.id, "repoRoot": world.path("library")});
    assert_eq!(world.refusal("worktrees.repair", stranger)["code"], "invalid_params");
    assert_eq!(world.call("worktrees.repair", json!({"id": live.id, "repoRoot": moved}))["repoRoot"], json!(moved));
    world.restore(&archived);
    assert_eq!([&live, &archived].map(|tree| world.observe(&tree.path)), before);
    world.ask(&key, "Hello");
}

#[test]
fn a_worktree_that_git_forgot_keeps_its_files() {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, &format!("{WORK}; rm .git"));
    world.sh(&tree.repo, "git worktree prune");
    world.call("worktrees.repair", tree.params());
    assert_eq!(world.sh(&tree.path, "git status --porcelain"), " M a.txt\n?? notes.txt");
}

#[test]
fn a_worktree_that_the_user_moved_is_left_alone() {
    let world = World::new();
    let (tree, elsewhere) = (world.create(&world.repo("")), world.path("elsewhere"));
    world.sh(&tree.path, &format!("{WORK}; git worktree move . '{}'", elsewhere.display()));
    let before = world.observe(&elsewhere);
    let removed = world.call("worktrees.remove", tree.params());
    assert!(text(&removed["preservedReason"]).contains(elsewhere.to_str().unwrap()), "{removed}");
    world.refusal("worktrees.repair", tree.params());
    assert_eq!(world.observe(&elsewhere), before);
}

#[test]
fn a_symlink_or_another_repository_in_its_place_is_left_alone() {
    let world = World::new();
    let repo = world.repo("");
    for usurper in ["ln -s \"$repo\" \"$tree\"", "git clone -q \"$repo\" \"$tree\""] {
        let tree = world.create(&repo);
        world.sh(&repo, &format!("repo=$PWD tree='{}'; rm -rf \"$tree\"; {usurper}", tree.path.display()));
        assert_eq!(world.call("worktrees.remove", tree.params())["removed"], false);
        world.sh(&tree.path, "test -d .git; test -f a.txt");
    }
}

#[test]
fn an_archive_whose_repository_was_cloned_afresh_says_where_its_files_are() {
    let world = World::new();
    let tree = world.create(&world.repo("git clone -q . ../origin"));
    world.sh(&tree.path, WORK);
    world.archive(&tree);
    world.gc();
    world.sh(&world.path(""), "rm -rf project; git clone -q origin project");
    let files = world.home().join("worktrees/.aside/archives").join(&tree.id).join("files");
    assert!(world.refusal("worktrees.restore", tree.params()).to_string().contains(files.to_str().unwrap()));
    world.gc();
    assert_eq!(world.sh(&files, "cat a.txt notes.txt"), "staged\ndraft");
}

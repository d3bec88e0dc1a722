use coppice_testkit::json;

use crate::world::World;

const WORK: &str = "echo two > a.txt; echo new > new.txt";

#[test]
fn the_latest_merge_is_taken_back_and_can_be_made_again() {
    let (world, tree) = World::diverged(WORK, "git commit -q --allow-empty -m Other");
    let before = world.observe(&tree.repo);
    for strategy in ["merge", "squash", "rebase"] {
        assert_eq!(world.merge(&tree, json!({"strategy": strategy}))["status"], "merged");
        assert_eq!(world.sh(&tree.repo, "cat a.txt new.txt"), "two\nnew");
        assert_eq!(world.call("worktrees.undoMerge", tree.params())["reverted"], false);
        assert_eq!(world.observe(&tree.repo), before);
    }
    assert_eq!(world.refusal("worktrees.undoMerge", tree.params())["code"], "invalid_state");
}

#[test]
fn a_merge_that_was_built_on_or_pushed_is_reverted_and_can_be_made_again() {
    for since in ["touch later.txt; git add .; git commit -qm Later", "git update-ref refs/remotes/origin/main HEAD"] {
        let (world, tree) = World::diverged(WORK, "");
        world.merge(&tree, json!({}));
        let tip = world.sh(&tree.repo, &format!("{since}; git rev-parse HEAD"));
        assert_eq!(world.call("worktrees.undoMerge", tree.params())["reverted"], true);
        assert_eq!(world.sh(&tree.repo, "test ! -e new.txt; cat a.txt; git rev-parse HEAD^"), format!("one\n{tip}"));
        assert_eq!(world.merge(&tree, json!({}))["status"], "merged");
        assert_eq!(world.sh(&tree.repo, "git status --porcelain; cat a.txt new.txt"), "two\nnew");
    }
}

#[test]
fn an_undo_overwrites_no_edit_of_the_users() {
    let (world, tree) = World::diverged(WORK, "");
    world.merge(&tree, json!({}));
    world.sh(&tree.repo, "echo mine >> new.txt");
    let before = world.observe(&tree.repo);
    assert_eq!(world.refusal("worktrees.undoMerge", tree.params())["data"]["files"], json!(["new.txt"]));
    assert_eq!(world.observe(&tree.repo), before);
}

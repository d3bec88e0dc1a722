use std::thread;

use coppice_testkit::{json, text};

use crate::world::{Tree, WITH_SUBMODULE, World};

const TWO_COMMITS: &str =
    "echo two > a.txt; git commit -qam Two --author 'Agent <agent@example.invalid>'; echo new > new.txt";
const MOVE_MAIN: &str = "echo other > other.txt; git add other.txt; git commit -qm Other";

impl World {
    /// A worktree with `work` done in it, and `meanwhile` in the user's checkout.
    pub fn diverged(work: &str, meanwhile: &str) -> (Self, Tree) {
        let world = Self::new();
        let tree = world.create_with(&world.repo(""), json!({"name": "job"}));
        world.sh(&tree.path, work);
        world.sh(&tree.repo, meanwhile);
        (world, tree)
    }
}

#[test]
fn each_strategy_makes_its_own_history() {
    let histories = [
        ("merge", "Merge branch 'coppice/job' into main\nOther\nStart"),
        ("squash", "Add new\nOther\nStart"),
        ("rebase", "Add new\nTwo\nOther\nStart"),
    ];
    for (strategy, history) in histories {
        let (world, tree) = World::diverged(TWO_COMMITS, MOVE_MAIN);
        let merged = world.merge(&tree, json!({"strategy": strategy, "message": "Add new"}));
        assert_eq!(
            merged,
            json!({"status": "merged", "into": "main", "commit": world.sh(&tree.repo, "git rev-parse main")})
        );
        assert_eq!(world.sh(&tree.repo, "git log --first-parent --format=%s"), history);
        assert_eq!(world.sh(&tree.repo, "git status --porcelain; cat a.txt new.txt other.txt"), "two\nnew\nother");
        assert_eq!(world.sh(&tree.repo, "git log --format=%an").contains("Agent"), strategy != "squash");
        assert_eq!(world.sh(&tree.path, "git status --porcelain; git log -1 --format=%s"), "Add new");

        assert_eq!(world.merge(&tree, json!({"strategy": strategy}))["commit"], merged["commit"], "{strategy}");
        world.sh(&tree.path, "echo three > a.txt");
        assert_eq!(world.merge(&tree, json!({"strategy": strategy}))["status"], "merged", "{strategy}");
        assert_eq!(world.sh(&tree.repo, "cat a.txt"), "three");
    }
}

#[test]
fn outstanding_work_is_what_git_add_would_stage() {
    let changes = [
        "rm -r src a.txt; echo file > src; mkdir a.txt; touch a.txt/inside ':(top)*'",
        "mv src lib; ln -s lib src; chmod +x a.txt; touch new; git add -N new",
        "git rm -q --cached a.txt src/b.txt; echo src >> .gitignore; touch gone; git add gone; rm gone",
    ];
    for change in changes {
        let expect =
            "export GIT_INDEX_FILE=~/index; cp \"$(git rev-parse --git-dir)/index\" ~; git add -A; git write-tree";
        let (world, tree) = World::diverged(change, "");
        let expected = world.sh(&tree.path, expect);
        assert_eq!(world.merge(&tree, json!({}))["status"], "merged");
        assert_eq!(world.sh(&tree.repo, "git rev-parse HEAD^{tree}"), expected, "{change}");
    }
}

#[test]
fn the_preview_lists_new_files_first() {
    let (world, tree) = World::diverged(&format!("{TWO_COMMITS}; rm src/b.txt; touch .env"), MOVE_MAIN);
    let files = json!([
        {"path": "new.txt", "change": "added", "uncommitted": true},
        {"path": "src/b.txt", "change": "deleted", "uncommitted": true},
        {"path": "a.txt", "change": "modified", "uncommitted": false},
    ]);
    assert_eq!(
        world.call("worktrees.previewMerge", tree.params()),
        json!({"into": "main", "commits": 1, "files": files})
    );
}

#[test]
fn a_conflict_names_the_files_and_changes_nothing() {
    let (world, tree) =
        World::diverged("echo ours > a.txt; echo new > new.txt", "echo theirs > a.txt; git commit -qam Theirs");
    let seen = || (world.observe(&tree.repo), world.observe(&tree.path).files);
    let before = seen();
    for strategy in ["merge", "squash", "rebase"] {
        let outcome = world.merge(&tree, json!({"strategy": strategy}));
        assert_eq!((&outcome["status"], &outcome["files"]), (&json!("conflict"), &json!(["a.txt"])));
        assert_eq!(seen(), before);
    }
    world.sh(&tree.path, "! git merge main");
    assert_eq!(world.merge(&tree, json!({}))["status"], "blocked");
    world.sh(&tree.path, "echo both > a.txt; git add a.txt");
    assert_eq!(world.merge(&tree, json!({}))["status"], "merged");
    assert_eq!(world.sh(&tree.repo, "cat a.txt"), "both");
}

#[test]
fn the_users_uncommitted_edits_survive() {
    let edits = "echo staged > src/b.txt; git add src; echo unstaged > src/b.txt; touch mine.txt";
    let (world, tree) = World::diverged(TWO_COMMITS, &format!("{MOVE_MAIN}; {edits}"));
    let before = world.observe(&tree.repo);
    assert_eq!(world.merge(&tree, json!({}))["status"], "merged");
    let after = world.sh(&tree.repo, "git status --porcelain; git show :src/b.txt; cat src/b.txt a.txt");
    assert_eq!(after, "MM src/b.txt\n?? mine.txt\nstaged\nunstaged\ntwo");
    world.call("worktrees.undoMerge", tree.params());
    assert_eq!(world.observe(&tree.repo), before);
}

#[test]
fn edits_that_would_be_overwritten_block_the_merge() {
    let work = "echo two > a.txt; touch new.txt .env; mkdir node_modules; touch node_modules/x; git add -f .";
    let (world, tree) = World::diverged(work, "git config merge.autoStash true");
    for file in ["a.txt", "new.txt", ".env", "node_modules/x"] {
        world.sh(&tree.repo, &format!("git reset -q --hard; git clean -qfdx; mkdir node_modules; echo mine > {file}"));
        let before = world.observe(&tree.repo);
        let outcome = world.merge(&tree, json!({}));
        assert_eq!((&outcome["status"], &outcome["files"]), (&json!("blocked"), &json!([file])));
        assert_eq!(world.observe(&tree.repo), before);
    }
}

#[test]
fn a_target_that_is_not_checked_out_moves_alone() {
    let (world, tree) = World::diverged(TWO_COMMITS, "git branch release; git switch -qc elsewhere");
    let before = world.observe(&tree.repo);
    assert_eq!(world.merge(&tree, json!({}))["into"], "main");
    assert_eq!(world.merge(&tree, json!({"into": "release"}))["status"], "merged");
    assert_eq!(world.sh(&tree.repo, "git show main:a.txt release:a.txt"), "two\ntwo");
    assert_eq!(world.observe(&tree.repo), before);
    for into in ["nowhere", "coppice/job", "--all"] {
        assert_eq!(world.refusal("worktrees.merge", json!({"id": tree.id, "into": into}))["code"], "invalid_params");
    }
}

#[test]
fn a_target_in_the_middle_of_a_rebase_is_left_alone() {
    let (world, tree) = World::diverged(TWO_COMMITS, &format!("{MOVE_MAIN}; ! git rebase --exec false HEAD^"));
    let outcome = world.merge(&tree, json!({}));
    assert!(outcome["status"] == "blocked" && text(&outcome["reason"]).contains("rebase"), "{outcome}");
}

#[test]
fn a_hook_that_refuses_leaves_the_index_as_it_was() {
    let hook = r"printf '#!/bin/sh\necho lint failed; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit";
    let (world, tree) = World::diverged("echo staged > a.txt; git add .; echo edit > a.txt; touch new.txt", hook);
    let before = world.observe(&tree.path);
    let outcome = world.merge(&tree, json!({}));
    assert!(outcome["status"] == "blocked" && text(&outcome["reason"]).contains("lint failed"), "{outcome}");
    assert_eq!(world.observe(&tree.path), before);
}

#[test]
fn included_files_are_not_committed_even_where_nothing_ignores_them() {
    let world = World::new();
    let repo = world.repo("echo hunter2 | tee .env key.pem; printf '.env*\\n*.pem\\n' > .worktreeinclude");
    let tree = world.create(&repo);
    world.sh(&tree.path, "git rm -q .gitignore; echo KEY= > .env.example");
    assert_eq!(world.call("worktrees.previewMerge", tree.params())["files"].as_array().unwrap().len(), 2);
    assert_eq!(world.merge(&tree, json!({}))["status"], "merged");
    assert_eq!(world.sh(&repo, "git ls-files"), ".env.example\na.txt\nsrc/b.txt");
    assert!(!world.objects_hold(&repo, "hunter2"));
}

#[test]
fn work_that_a_commit_would_leave_out_blocks_the_merge() {
    let world = World::new();
    let repo = world.repo(WITH_SUBMODULE);
    for (work, file) in [
        ("echo edit > sub/a.txt", "sub"),
        ("git init -q nested; git -C nested commit -q --allow-empty -m Nested", "nested/"),
    ] {
        let tree = world.create(&repo);
        world.sh(&tree.path, work);
        let outcome = world.merge(&tree, json!({}));
        assert_eq!((&outcome["status"], &outcome["files"]), (&json!("blocked"), &json!([file])));
    }
}

#[test]
fn merges_into_one_branch_take_turns() {
    let world = World::new();
    let repo = world.repo("");
    let trees = [(); 5].map(|()| world.create(&repo));
    let check = "mkdir \"$HOME/alone\" && ls *.new | wc -l >> \"$HOME/seen\" && rmdir \"$HOME/alone\"";
    thread::scope(|scope| {
        for tree in &trees {
            world.sh(&tree.path, &format!("touch {}.new", tree.id));
            scope.spawn(|| assert_eq!(world.merge(tree, json!({"check": check}))["status"], "merged"));
        }
    });
    assert_eq!(world.sh(&repo, "git status --porcelain; xargs < \"$HOME/seen\""), "1 2 3 4 5");
}

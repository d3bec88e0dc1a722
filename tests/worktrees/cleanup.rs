use std::path::Path;

use coppice_testkit::{Value, eventually, json, text};

use crate::observe::files;
use crate::world::{MANY_FILES, Tree, WITH_SUBMODULE, World};

impl World {
    fn skip_days(&mut self, days: &str) {
        self.restart(&[("COPPICE_GC_DAYS_AHEAD", days)]);
    }

    fn usage(&self, tree: &Tree) -> Value {
        let usage = self.call("worktrees.usage", json!({}));
        usage["archives"].as_array().unwrap().iter().find(|archive| archive["id"] == tree.id).unwrap().clone()
    }

    /// A worktree that a lock kept when its session was deleted.
    fn abandoned(&self, repo: &Path) -> Tree {
        let (key, tree) = self.start(repo, json!({}));
        self.sh(&tree.path, "git worktree lock .");
        self.delete(&key);
        self.sh(&tree.path, "git worktree unlock .");
        tree
    }
}

#[test]
fn an_archive_is_unlisted_and_shrinks_to_its_unique_files() {
    let world = World::new();
    let tree = world.create(&world.repo(MANY_FILES));
    world.sh(&tree.path, "echo edited > a.txt; echo secret > .env");
    let before = world.observe(&tree.path);
    world.archive(&tree);
    assert_eq!(world.listed_by_git(&tree.repo), 1);
    let whole = world.usage(&tree);
    world.gc();
    let shrunk = world.usage(&tree);
    assert!(shrunk["bytes"].as_u64().unwrap() * 8 < whole["bytes"].as_u64().unwrap(), "{whole} became {shrunk}");
    assert_eq!((&whole["unique"], &shrunk["unique"]), (&json!(true), &json!(true)));
    assert_eq!(
        world.sh(world.home(), "find worktrees -name '*.txt' -o -name .env | xargs cat | sort"),
        "edited\nsecret"
    );
    world.restore(&tree);
    assert_eq!(world.observe(&tree.path), before);
}

#[test]
fn after_a_week_gc_archives_only_what_is_abandoned() {
    let mut world = World::new();
    let repo = world.repo("");
    let (abandoned, locked, manual) = (world.abandoned(&repo), world.abandoned(&repo), world.create(&repo));
    let with_terminal = world.abandoned(&repo);
    let (_, in_use) = world.start(&repo, json!({}));
    world.sh(&locked.path, "git worktree lock .");
    world.sh(&abandoned.path, "echo draft > notes.txt");
    world.skip_days("6");
    assert_eq!(world.gc()["removed"], json!([]));
    world.skip_days("8");
    world.call("terminals.create", json!({"cwd": with_terminal.path}));
    assert_eq!(world.gc()["removed"], json!([abandoned.id]));
    assert_eq!([&abandoned, &locked, &manual, &in_use].map(|tree| tree.path.exists()), [false, true, true, true]);
    world.restore(&abandoned);
    assert_eq!(world.sh(&abandoned.path, "cat notes.txt"), "draft");
}

#[test]
fn gc_runs_by_itself() {
    let mut world = World::new();
    let tree = world.abandoned(&world.repo(""));
    world.restart(&[("COPPICE_GC_DAYS_AHEAD", "8"), ("COPPICE_GC_QUIET_MS", "50")]);
    eventually("the worktree is archived", || world.record(&tree)["removedAt"].is_i64());
}

#[test]
fn after_a_month_gc_prunes_only_what_holds_nothing_unique() {
    let mut world = World::new();
    let repo = world.repo(&format!("{WITH_SUBMODULE}; echo KEY=1 > .env; echo .env > .worktreeinclude"));
    let archived = |work: &str| {
        let tree = world.create(&repo);
        world.sh(&tree.path, work);
        world.archive(&tree);
        tree
    };
    let unique = [
        "touch notes.txt",
        "echo KEY=2 > .env",
        "echo two > a.txt; git commit -qam Unmerged",
        "git switch -q --detach; git commit -q --allow-empty -m Detached",
        "echo staged > a.txt; git add a.txt; git show HEAD:a.txt > a.txt",
        "git update-index --assume-unchanged a.txt; echo hidden > a.txt",
        "echo edit > sub/a.txt",
        "cd sub; git switch -qc side; git commit -q --allow-empty -m Inside; git switch -q --detach HEAD^",
        "git init -q node_modules/linked; git -C node_modules/linked commit -q --allow-empty -m Mine",
    ]
    .map(archived);
    let common =
        ["", "mkdir node_modules; touch node_modules/built", "git commit -q --allow-empty -m Tagged; git tag kept"]
            .map(archived);
    world.skip_days("29");
    assert_eq!(world.gc()["snapshotsPruned"], 0);
    world.skip_days("31");
    assert_eq!(world.gc()["snapshotsPruned"], common.len());
    let kept: Vec<_> = world.records().iter().map(|record| text(&record["id"]).to_owned()).collect();
    assert_eq!(kept, unique.each_ref().map(|tree| tree.id.clone()));
    let refs = world.sh(&repo, "git for-each-ref --format='%(refname)' refs/coppice refs/heads/coppice");
    assert_eq!(refs.lines().count(), 2 * unique.len(), "{refs}");
}

#[test]
fn squashed_work_is_not_unique_unless_the_merge_is_undone() {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, "echo two > a.txt");
    world.merge(&tree, json!({"strategy": "squash"}));
    world.archive(&tree);
    assert_eq!(world.usage(&tree)["unique"], false);
    world.call("worktrees.undoMerge", tree.params());
    assert_eq!(world.usage(&tree)["unique"], true);
}

#[test]
fn a_purge_destroys_the_archive_and_only_a_branch_that_is_coppices() {
    let world = World::new();
    let repo = world.repo("git branch mine");
    let (own, moved) = (world.create(&repo), world.create(&repo));
    let opened = world.create_with(&repo, json!({"branch": "mine"}));
    for tree in [&own, &moved, &opened] {
        world.sh(&tree.path, "echo draft > notes.txt; git commit -q --allow-empty -m Work");
        world.archive(tree);
    }
    world.sh(&repo, &format!("git branch -f {} main", moved.branch));
    for tree in [&own, &moved, &opened] {
        world.call("worktrees.purge", tree.params());
    }
    world.gc();
    assert!(world.records().is_empty());
    assert_eq!(
        world.sh(&repo, "git for-each-ref --format='%(refname:short)'"),
        format!("{}\nmain\nmine", moved.branch)
    );
    assert_eq!(world.sh(&world.path(""), "find . -name notes.txt -o -name ORIG_HEAD -path '*/coppice/*'"), "");
}

#[test]
fn a_session_whose_worktree_was_purged_is_restored_with_a_fresh_one() {
    let world = World::new();
    let (key, tree) = world.start(&world.repo(""), json!({}));
    world.delete(&key);
    world.call("worktrees.purge", tree.params());
    world.call("sessions.restore", json!({"key": key}));
    world.ask(&key, "@@exec cp a.txt copy.txt");
    assert!(tree.path.join("copy.txt").is_file());
    world.assert_notice("fresh checkout");
}

#[test]
fn nothing_is_deleted_through_a_symlink_or_without_proof() {
    let mut world = World::new();
    let (repo, outside) = (world.repo(""), world.path("outside"));
    let [linking, replaced, copied] = [(); 3].map(|()| world.create(&repo));
    world.sh(&repo, "cp -r . ../outside");
    world.sh(&linking.path, &format!("ln -s '{0}' link; ln -s '{0}' node_modules", outside.display()));
    world.sh(&copied.path, "cp -r . ../copy");
    for tree in [&linking, &replaced, &copied] {
        world.archive(tree);
    }
    let folder = linking.path.parent().unwrap();
    world.sh(
        folder,
        &format!(
            "mkdir stranger; touch stranger/file; mv copy '{}'; cd ../.aside; mkdir -p trash spares
             rm -r archives/{id}/files; for link in archives/{id}/files trash/link spares/link; do ln -s '{}' $link; done",
            copied.path.display(),
            outside.display(),
            id = replaced.id
        ),
    );
    let before = (files(&outside), files(folder));
    world.skip_days("40");
    world.gc();
    for record in world.records() {
        world.call("worktrees.purge", json!({"id": record["id"]}));
    }
    world.gc();
    assert_eq!((files(&outside), files(folder)), before);
}

#[test]
fn gc_clears_what_an_earlier_engine_left_in_the_trash() {
    let mut world = World::new();
    world.create(&world.repo(""));
    let trash = world.home().join("worktrees/.aside/trash");
    let leave = "mkdir -p worktrees/.aside/trash/left/read-only; touch worktrees/.aside/trash/left/read-only/file
                 chmod 500 worktrees/.aside/trash/left/read-only";
    world.sh(world.home(), leave);
    assert_eq!(world.gc()["orphansDeleted"], 1);
    assert!(!trash.join("left").exists());

    world.sh(world.home(), leave);
    world.restart(&[("COPPICE_GC_QUIET_MS", "50")]);
    eventually("the trash is empty", || !trash.join("left").exists());
}

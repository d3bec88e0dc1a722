//! Each state of a worktree comes back from the archive just as it was.

use coppice_testkit::{json, text};

use crate::world::{Tree, WITH_SUBMODULE, World};

/// Leaves HEAD and the branch `other` with commits that conflict in a.txt.
const DIVERGE: &str = "
    git switch -qc other
    echo theirs > a.txt; git commit -qam Theirs
    echo later > later.txt; git add later.txt; git commit -qm Later
    git switch -q -
    echo ours > a.txt; git commit -qam Ours
    echo more > more.txt; git add more.txt; git commit -qm More";
const RESOLVE: &str = "echo both > a.txt; git add a.txt; export GIT_EDITOR=true";

/// `prepare` runs in the repository, and `work` in its new worktree.
fn comes_back(prepare: &str, work: &str) -> (World, Tree) {
    let world = World::new();
    let tree = world.create(&world.repo(prepare));
    world.sh(&tree.path, work);
    world.assert_comes_back(&tree);
    (world, tree)
}

#[test]
fn staged_and_further_unstaged_edits() {
    let work =
        "echo staged > a.txt; echo new > new.txt; git add .; echo unstaged > a.txt; rm new.txt; git mv src/b.txt c.txt";
    let (world, tree) = comes_back("", work);
    assert_eq!(world.sh(&tree.path, "git show :a.txt :new.txt"), "staged\nnew");
}

#[test]
fn intent_to_add() {
    let (world, tree) = comes_back("", "echo new > new.txt; git add -N new.txt");
    assert_eq!(world.sh(&tree.path, "git gc -q; git status --porcelain"), " A new.txt");
}

#[test]
fn edits_that_git_is_told_to_overlook() {
    comes_back(
        "",
        "git update-index --assume-unchanged a.txt; git update-index --skip-worktree src/b.txt; echo hidden | tee a.txt src/b.txt",
    );
}

#[test]
fn ignored_and_huge_files_come_back_and_never_enter_gits_objects() {
    let work = "echo KEY=hunter2 > .env; echo private-note > plan.local.md; yes huge-file | head -c 3000000 > dump.bin";
    let (world, tree) = comes_back("", work);
    for content in ["hunter2", "private-note", "huge-file"] {
        assert!(!world.objects_hold(&tree.repo, content), "{content}");
    }
}

#[test]
fn symlinks_modes_empty_folders_and_any_name() {
    comes_back(
        "ln -s a.txt tracked-link; echo x > \"$(printf 'tracked\\377\\nname')\"; git add .; git commit -qm Odd",
        "ln -s /nowhere dangling; ln -s src folder-link; mkdir -p empty/inside; mkfifo pipe; ln src/b.txt hard-link
         chmod 600 a.txt; chmod 755 .gitignore; chmod 700 src
         for name in 'café 日本語' -rf ' ' '*' ':(top)x' 'a\\b' \"$(printf 'line\\nbreak')\" \"$(printf '\\376')\"; do echo x > \"./$name\"; done",
    );
}

#[test]
fn a_tracked_folder_that_became_a_symlink() {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    let outside = world.path("outside");
    world.sh(&tree.path, &format!("mv src '{0}'; ln -s '{0}' src", outside.display()));
    world.assert_comes_back(&tree);
    assert!(outside.join("b.txt").is_file());
}

#[test]
fn line_endings() {
    for setting in ["true", "input"] {
        let work = r"printf 'x\r\ny\n' > mixed.txt; printf 'x\r\n' > staged.txt; git add staged.txt
                     if grep -q $(printf '\r') a.txt; then printf 'one\n'; else printf 'one\r\n'; fi > other; mv other a.txt";
        comes_back(&format!("git config core.autocrlf {setting}"), work);
    }
}

#[test]
fn filters_even_if_they_change_meanwhile() {
    let prepare = "git config filter.case.smudge 'tr a-z A-Z'; git config filter.case.clean 'tr A-Z a-z'
                   echo '*.txt filter=case' > .gitattributes; git add .gitattributes; git commit -qm Filter";
    let (world, tree) = comes_back(prepare, "echo MiXed > new.txt; git add new.txt");
    world.archive(&tree);
    world.gc();
    world.sh(&tree.repo, "git config --remove-section filter.case");
    world.restore(&tree);
    assert_eq!(world.sh(&tree.path, "cat a.txt new.txt"), "ONE\nMiXed");
}

#[test]
fn a_merge_in_conflict_can_be_continued() {
    let (world, tree) = comes_back("", &format!("{DIVERGE}; ! git merge other; git branch -D other"));
    let log = world.sh(&tree.path, &format!("{RESOLVE}; git merge --continue >&2; git log -1 --format=%s HEAD^2"));
    assert_eq!(log, "Later");
}

#[test]
fn a_rebase_in_conflict_can_be_continued() {
    for kind in ["--merge", "--apply"] {
        let work =
            format!("{DIVERGE}; echo stashed >> src/b.txt; ! git rebase {kind} --autostash other; git branch -D other");
        let (world, tree) = comes_back("", &work);
        world.sh(&tree.path, &format!("{RESOLVE}; git rebase --continue"));
        let after = world.sh(&tree.path, "git branch --show-current; git log -3 --format=%s; tail -1 src/b.txt");
        assert_eq!(after, format!("{}\nMore\nOurs\nLater\nstashed", tree.branch));
    }
}

#[test]
fn a_cherry_pick_in_conflict_can_be_continued() {
    let (world, tree) = comes_back("", &format!("{DIVERGE}; ! git cherry-pick other^ other; git branch -D other"));
    let log = world.sh(&tree.path, &format!("{RESOLVE}; git cherry-pick --continue >&2; git log -2 --format=%s"));
    assert_eq!(log, "Later\nTheirs");
}

#[test]
fn a_resolved_conflict_can_be_made_again() {
    let (world, tree) = comes_back("", &format!("{DIVERGE}; ! git merge other; git branch -D other; {RESOLVE}"));
    assert!(world.sh(&tree.path, "git checkout -m a.txt; cat a.txt").contains("<<<<<<<"));
}

#[test]
fn a_detached_head_with_new_commits() {
    let work = "git switch -q --detach; git commit -q --allow-empty -m Dropped; git reset -q HEAD^; echo two > a.txt; git commit -qam Detached";
    let (world, tree) = comes_back("", work);
    assert_eq!(world.sh(&tree.path, "git log --no-walk=unsorted --format=%s HEAD HEAD@{2}"), "Detached\nDropped");
}

#[test]
fn an_orphan_branch_and_a_split_index() {
    comes_back("", "git checkout -q --orphan fresh; git update-index --split-index");
}

#[test]
fn a_dirty_submodule() {
    let work = "cd sub; echo two > a.txt; git commit -qam Inside; echo staged > a.txt; git add .; echo edit > a.txt; touch new";
    let (world, tree) = comes_back(WITH_SUBMODULE, work);
    let inside = world.sh(&tree.path, "cd sub; git log -1 --format=%s; git status --porcelain");
    assert_eq!(inside, "Inside\nMM a.txt\n?? new");
}

#[test]
fn a_nested_repository() {
    let work = "git init -q nested; cd nested; echo kept > file; git add .; git commit -qm Nested; echo edit > file";
    let (world, tree) = comes_back("", work);
    assert_eq!(world.sh(&tree.path, "cd nested; git show HEAD:file"), "kept");
}

/// Commits and edits in a worktree, runs `meanwhile` while it is archived, and restores it.
fn restored_after(work: &str, meanwhile: &str) -> (World, Tree, String) {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, work);
    let before = world.observe(&tree.path);
    world.archive(&tree);
    world.sh(&tree.repo, &meanwhile.replace("BRANCH", &tree.branch));
    world.prune_everything(&tree.repo);
    let branch = text(&world.restore(&tree)["branch"]).to_owned();
    assert_eq!(world.observe(&tree.path), before);
    (world, tree, branch)
}

const COMMIT_AND_EDIT: &str = "echo two > a.txt; git commit -qam Work; echo three > a.txt";

#[test]
fn a_deleted_branch_is_made_again() {
    let (world, tree, branch) = restored_after(COMMIT_AND_EDIT, "git branch -D BRANCH");
    assert_eq!((&branch, &world.sh(&tree.path, "git branch --show-current")), (&tree.branch, &tree.branch));
}

#[test]
fn a_branch_that_moved_or_is_in_use_is_never_reset() {
    for (meanwhile, subject) in [("git branch -f BRANCH main", "Start"), ("git switch -q BRANCH", "Work")] {
        let (world, tree, branch) = restored_after(COMMIT_AND_EDIT, meanwhile);
        assert_eq!(branch, format!("{}-restored", tree.branch));
        assert_eq!(world.sh(&tree.path, "git branch --show-current"), branch);
        assert_eq!(world.sh(&tree.repo, &format!("git log -1 --format=%s {}", tree.branch)), subject);
        world.assert_notice(&branch);
    }
}

#[test]
fn a_rebase_ends_on_a_new_branch_if_its_own_has_moved() {
    let (world, tree, branch) = restored_after(&format!("{DIVERGE}; ! git rebase other"), "git branch -f BRANCH main");
    world.sh(&tree.path, &format!("{RESOLVE}; git rebase --continue"));
    assert_eq!(world.sh(&tree.path, "git branch --show-current"), branch);
    assert_eq!(world.sh(&tree.repo, &format!("git log -1 --format=%s {}", tree.branch)), "Start");
}

#[test]
fn only_the_ignored_files_of_rebuildable_folders_are_dropped() {
    let world = World::new();
    let repo = world.repo("printf 'target/*.o\\nbuild/\\n' >> .gitignore; git commit -qam Ignore");
    world
        .trust_commands(&repo, "setup = 'mkdir -p node_modules/left-pad; echo built > node_modules/left-pad/index.js'");
    let tree = world.create(&repo);
    world.sh(
        &tree.path,
        "mkdir target build; echo 'Signature: 8a477f597d28d172789f06886806bc55' > target/CACHEDIR.TAG
         echo 'Not the signature' > build/CACHEDIR.TAG; touch target/main.o target/notes.txt build/report
         echo patched > node_modules/patch.js; git add -f node_modules/patch.js; echo edited >> node_modules/patch.js",
    );
    let mut expected = world.observe(&tree.path).files;
    assert_eq!(world.archive(&tree)["dropped"], json!(["node_modules", "target"]));
    world.gc();
    assert_eq!(world.sh(world.home(), "find . -name index.js -o -name main.o"), "");
    world.restore(&tree);
    expected.retain(|path, _| !path.ends_with("main.o"));
    assert_eq!(world.observe(&tree.path).files, expected);
}

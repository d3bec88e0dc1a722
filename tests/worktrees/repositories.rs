//! Repositories of every kind, and every way to point at one.

use std::collections::HashSet;
use std::path::Path;
use std::thread;

use coppice_testkit::{json, text};

use crate::world::{FIRST_COMMIT, MANY_FILES, Tree, WITH_SUBMODULE, World};

/// A worktree made afresh, and one from a spare, are what git gives. They can be archived and merged.
fn works_like_git(world: &World, repo: &Path) -> Tree {
    world.sh(repo, "git worktree add -q --detach ../plain; cd ../plain; git submodule -q update --init --recursive");
    let plain = world.observe(&world.path("plain"));
    let fresh = world.create(repo);
    assert_eq!(world.observe(&fresh.path), plain);
    let spare = world.spare(&fresh);
    let tree = world.create(repo);
    assert!(spare.became(&tree));
    assert_eq!(world.observe(&tree.path), plain);

    world.sh(
        &tree.path,
        "echo two > a.txt; git commit -qam Work; echo staged > a.txt; git add a.txt; echo three > a.txt",
    );
    world.assert_comes_back(&tree);
    world.sh(&fresh.path, "mkdir docs; echo new > docs/new.txt");
    for (tree, strategy) in [(&fresh, "merge"), (&tree, "rebase")] {
        assert_eq!(world.merge(tree, json!({"strategy": strategy, "check": "test -f a.txt"}))["status"], "merged");
    }
    assert_eq!(world.sh(repo, "git show HEAD:a.txt HEAD:docs/new.txt"), "three\nnew");
    assert_eq!(world.call("worktrees.undoMerge", tree.params())["reverted"], false);
    assert_eq!(world.call("notices.list", json!({}))["notices"], json!([]));
    fresh
}

fn prepared(script: &str) -> (World, Tree) {
    let world = World::new();
    let tree = works_like_git(&world, &world.repo(&format!("{MANY_FILES}; {script}")));
    (world, tree)
}

fn cloned(options: &str) -> (World, Tree) {
    prepared(&format!(
        "git config uploadpack.allowFilter true; git commit -q --allow-empty -m Second; cd ..; mv project origin
         git clone -q {options} \"file://$PWD/origin\" project"
    ))
}

fn initialised(options: &str) {
    let (world, tree) = prepared(&format!("rm -rf .git; git init -qb main {options}; {FIRST_COMMIT}"));
    let conflict = "git switch -qc other; echo theirs > a.txt; git commit -qam Theirs; git switch -q -
                    echo ours > a.txt; git commit -qam Ours; ! git cherry-pick other; git branch -D other";
    world.sh(&tree.path, conflict);
    world.assert_comes_back(&tree);
    world.sh(&tree.path, "git add a.txt; GIT_EDITOR=true git cherry-pick --continue");
}

#[test]
fn submodules() {
    let (world, _) = prepared(WITH_SUBMODULE);
    world.sh(&world.path(""), "rm -rf library");
    assert_eq!(world.sh(&world.create(&world.path("project")).path, "cat sub/a.txt"), "library");
}

#[test]
fn lfs() {
    let (world, tree) =
        prepared("git lfs install --local; git lfs track '*.bin'; echo large > art.bin; git add .; git commit -qm Art");
    assert_eq!(world.sh(&tree.path, "cat art.bin; git show HEAD:art.bin | cut -c -7 | head -1"), "large\nversion");
}

#[test]
fn hooks_run_in_the_final_path() {
    let hook = r#"mkdir hooks; printf '#!/bin/sh\necho "$PWD $1 $3 $(cat a.txt)" >> "$HOME/hook.log"\n' > hooks/post-checkout
                  chmod +x hooks/post-checkout; git config core.hooksPath hooks"#;
    let (world, _) = prepared(hook);
    let log = world.sh(&world.path(""), "cat \"$HOME/hook.log\"");
    for record in world.records() {
        assert_eq!(log.matches(&format!("{} {} 1 one", text(&record["path"]), "0".repeat(40))).count(), 1, "{log}");
    }
}

#[test]
fn sparse_checkout() {
    for options in ["--no-sparse-index", "--sparse-index"] {
        let (_world, tree) = prepared(&format!("git sparse-checkout set {options} many"));
        assert!(!tree.path.join("src").exists());
    }
}

#[test]
fn partial_clone() {
    cloned("--filter=blob:none");
}

#[test]
fn shallow_clone() {
    cloned("--depth=1");
}

#[test]
fn bare_repository() {
    cloned("--bare");
}

#[test]
fn reftable() {
    initialised("--ref-format=reftable");
}

#[test]
fn sha256() {
    initialised("--object-format=sha256");
}

#[test]
fn a_git_folder_kept_elsewhere() {
    prepared("git init -q --separate-git-dir ../project.git");
}

#[test]
fn a_linked_worktree_or_a_subfolder_as_the_project() {
    let world = World::new();
    let repo = world.repo("git worktree add -q ../linked; git -C ../linked commit -q --allow-empty -m Linked");
    let (_, tree) = world.start(&world.path("linked"), json!({}));
    assert_eq!((&tree.repo, world.sh(&tree.path, "git log -1 --format=%s").as_str()), (&repo, "Linked"));

    let (key, tree) = world.start(&repo.join("src"), json!({}));
    world.ask(&key, "@@exec touch here");
    assert!(tree.path.join("src/here").exists());
}

#[test]
fn without_a_repository_or_a_commit_the_folder_itself_is_offered() {
    let world = World::new();
    world.sh(&world.path(""), "mkdir folder; git init -q empty");
    for (name, code, words) in
        [("folder", "not_a_repository", "not in a git repository"), ("empty", "no_commits", "no commits")]
    {
        let cwd = world.path(name);
        assert_eq!(world.refusal("worktrees.create", json!({"repoRoot": cwd}))["code"], code);
        let error = world.refusal("sessions.create", json!({"agentId": "scripted", "cwd": cwd}));
        assert!(text(&error["message"]).contains(words) && error.to_string().contains("folder itself"), "{error}");
        let created = world.call("sessions.create", json!({"agentId": "scripted", "cwd": cwd, "worktree": false}));
        assert_eq!(created["entry"], json!({"spawnedCwd": cwd}));
    }
}

#[test]
fn the_current_commit_is_the_base_and_no_remote_is_asked() {
    let world = World::new();
    let repo = world.repo("git branch -m trunk");
    let unreachable =
        "git remote add origin host.invalid:project; git config core.sshCommand 'touch \"$HOME/asked\"; false'
                       git update-ref refs/remotes/origin/trunk HEAD; git branch -qu origin/trunk";
    for change in ["", unreachable, "git switch -q --detach; git commit -q --allow-empty -m Detached"] {
        world.sh(&repo, change);
        assert_eq!(world.sh(&world.create(&repo).path, "git rev-parse HEAD"), world.sh(&repo, "git rev-parse HEAD"));
    }
    world.sh(&repo, "test ! -e \"$HOME/asked\"");
}

#[test]
fn a_free_branch_is_chosen_and_none_is_reset() {
    let world = World::new();
    let repo =
        world.repo("git branch coppice/job; git branch coppice/Job-2/part; git commit -q --allow-empty -m Newer");
    assert_eq!(world.create_with(&repo, json!({"name": "job"})).branch, "coppice/job-3");
    assert_eq!(world.sh(&repo, "git log -1 --format=%s coppice/job"), "Start");

    world.sh(&repo, "git clone -q . ../clone; git -C ../clone branch coppice");
    assert_eq!(world.create_with(&world.path("clone"), json!({"name": "job"})).branch, "coppice-job");
}

#[test]
fn spaces_other_scripts_and_a_symlink_in_the_paths() {
    let world = World::new();
    world.repo("cd ..; mv project 'мой проект'; mkdir '作業 場'; ln -s '作業 場' link; ln -s 'мой проект' shortcut");
    world.sandbox.configure(&format!("worktree_dir = {}", json!(world.path("link/trees"))));
    for (message, name) in [("Исправь вход", "isprav-vkhod"), ("???", "work")] {
        let (_, tree) = world.start(&world.path("shortcut"), json!({"message": message}));
        assert_eq!(tree.repo, world.path("мой проект"));
        assert!(tree.path.starts_with(world.path("作業 場")) && tree.path.ends_with(name), "{:?}", tree.path);
    }
    world.assert_comes_back(&world.create(&world.path("shortcut")));
}

#[test]
fn a_symlinked_home() {
    let mut world = World::new();
    let link = world.path("link");
    std::os::unix::fs::symlink(world.home(), &link).unwrap();
    world.restart(&[("COPPICE_HOME", link.to_str().unwrap())]);
    let tree = world.create(&world.repo(""));
    assert!(tree.path.starts_with(world.home()));
    world.assert_comes_back(&tree);
}

#[test]
fn twenty_sessions_at_once() {
    let world = World::new();
    let repo = world.repo(MANY_FILES);
    let twenty =
        |work: &(dyn Fn(usize) + Sync)| thread::scope(|scope| (0..20).for_each(|n| drop(scope.spawn(move || work(n)))));
    twenty(&|_| {
        let (_, tree) = world.start(&repo, json!({"worktreeName": "job"}));
        assert_eq!(world.sh(&tree.path, "git status --porcelain; cat a.txt"), "one");
    });
    let records = world.records();
    for field in ["path", "branch", "port"] {
        assert_eq!(records.iter().map(|record| record[field].to_string()).collect::<HashSet<_>>().len(), 20);
    }
    twenty(&|n| assert_eq!(world.delete(text(&records[n]["ownerId"])), json!({"deleted": true})));
    assert_eq!(world.listed_by_git(&repo), 1);
}

#[test]
fn looking_at_a_worktree_never_takes_its_index_lock() {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    // Git would refresh this index if it could, and a new index is a new file.
    let index = "ls -i \"$(git rev-parse --git-path index)\"";
    let before = world.sh(&tree.path, &format!("echo two > a.txt; touch -t 200001010000 src/b.txt; {index}"));
    assert_eq!(world.call("worktrees.previewMerge", tree.params())["files"][0]["path"], "a.txt");
    world.call("projects.inspect", json!({"cwd": tree.path}));
    assert_eq!(world.sh(&tree.path, index), before);
}

#[test]
fn launch_touches_no_worktree() {
    let mut world = World::new();
    let repo = world.repo("");
    world.archive(&world.create(&repo));
    world.start(&repo, json!({}));
    let trace = world.path("trace");
    world.restart(&[("GIT_TRACE", trace.to_str().unwrap())]);
    assert_eq!(world.records().len(), 2);
    assert!(!trace.exists());
    world.create(&repo);
    assert!(trace.exists());
}

//! A spare checkout is used only when it gives just what a fresh one would.

use coppice_testkit::json;

use crate::world::{MANY_FILES, World};

/// Whether the spare was used, after `change` ran in the repository with `$spare` naming the spare's files.
fn spare_serves_after(change: &str) -> bool {
    let world = World::new();
    let repo = world.repo(MANY_FILES);
    let spare = world.spare(&world.create(&repo));
    assert_eq!(world.listed_by_git(&repo), 2);
    world.sh(&repo, &format!("spare='{}'; {change}; git worktree add -q ../plain", spare.files.display()));
    let tree = world.create_with(&repo, json!({"baseRef": "main"}));
    assert_eq!(world.observe(&tree.path), world.observe(&world.path("plain")), "{change}");
    spare.became(&tree)
}

#[test]
fn it_is_brought_to_the_base_commit() {
    assert!(spare_serves_after(
        "git rm -qr src; echo file > src; echo two > a.txt; chmod +x many/1.txt; git add .; git commit -qm Newer"
    ));
}

#[test]
fn one_that_was_touched_is_not_used() {
    assert!(!spare_serves_after("cd \"$spare\"; echo ONE > a.txt; touch -r .gitignore a.txt; cd -"));
    assert!(!spare_serves_after("touch \"$spare/src/stray\""));
}

#[test]
fn it_outlasts_the_engine_unless_it_is_touched_meanwhile() {
    let mut world = World::new();
    let repo = world.repo(MANY_FILES);
    let mut tree = world.create(&repo);
    for (change, serves) in [("", true), ("echo ONE > a.txt", false)] {
        let spare = world.spare(&tree);
        world.restart(&[]);
        world.sh(&spare.files, change);
        tree = world.create(&repo);
        assert_eq!((spare.became(&tree), world.sh(&tree.path, "cat a.txt").as_str()), (serves, "one"));
    }
}

#[test]
fn one_made_under_other_settings_is_not_used() {
    assert!(!spare_serves_after("git config core.autocrlf true"));
    assert!(!spare_serves_after("echo '* text eol=crlf' > .gitattributes; git add .; git commit -qm Attributes"));
    assert!(!spare_serves_after("git sparse-checkout set src"));
}

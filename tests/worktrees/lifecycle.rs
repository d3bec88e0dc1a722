use std::path::Path;

use coppice_testkit::{Value, json, text};

use crate::world::World;

#[test]
fn a_session_and_its_worktree_live_and_go_and_come_back_together() {
    let world = World::new();
    let repo = world.repo("");
    let base = world.sh(&repo, "git rev-parse main");
    world.sh(&repo, "git switch -qc other; git commit -q --allow-empty -m Other");
    let start =
        |name: &str| world.start(&repo, json!({"worktree": true, "worktreeName": name, "worktreeBaseRef": "main"}));

    let (key, tree) = start("clean");
    let record = world.record(&tree);
    assert_eq!(tree.path, world.home().join("worktrees").join(text(&record["repoFingerprint"])).join("clean"));
    assert_eq!(world.sh(&tree.path, "git branch --show-current; git rev-parse HEAD"), format!("coppice/clean\n{base}"));
    assert_eq!((&record["ownerKind"], &record["ownerId"]), (&json!("session"), &json!(key)));
    let listed = &world.call("sessions.list", json!({}))["sessions"][0];
    assert_eq!(listed["worktree"], json!({"id": tree.id, "branch": "coppice/clean", "repoRoot": repo}));
    assert_eq!(listed["spawnedCwd"], json!(tree.path));

    let sent = world.call("chat.send", json!({"sessionKey": key, "message": "Hello"}));
    assert_eq!(sent["status"], "started");
    assert_eq!(world.call("agent.wait", json!({"runId": sent["runId"]}))["status"], "ok");

    assert_eq!(world.gc(), json!({"removed": [], "orphansDeleted": 0, "snapshotsPruned": 0}));
    assert!(tree.path.is_dir());

    assert_eq!(world.delete(&key), json!({"deleted": true}));
    let record = world.record(&tree);
    assert!(!tree.path.exists() && record["removedAt"].is_i64());
    assert_eq!(record["snapshotRef"], format!("refs/coppice/snapshots/{}", tree.id));
    world.sh(&repo, &format!("git show-ref --verify {}", text(&record["snapshotRef"])));

    let (key, tree) = start("dirty");
    world.sh(&tree.path, "echo draft > notes.txt");
    assert_eq!(world.delete(&key), json!({"deleted": true}));
    assert!(!tree.path.exists());
    let snapshot = world.sh(&repo, &format!("git rev-parse refs/coppice/snapshots/{}", tree.id));
    let back = world.restore(&tree);
    assert_eq!(json!([back["id"], back["path"], back["branch"]]), json!([tree.id, tree.path, "coppice/dirty"]));
    assert!(back.get("removedAt").is_none());
    assert_eq!(world.sh(&tree.path, "cat notes.txt; git status --porcelain"), "draft\n?? notes.txt");
    assert!(!world.sh(&tree.path, "git rev-list HEAD").contains(&snapshot));

    let (key, tree) = start("locked");
    world.sh(&tree.path, "git worktree lock --reason mine .");
    let deleted = world.delete(&key);
    assert_eq!(deleted["worktreePreserved"], json!({"id": tree.id, "branch": "coppice/locked", "path": tree.path}));
    assert!(text(&deleted["preservedReason"]).contains("locked (mine)"), "{deleted}");
    assert!(tree.path.join("a.txt").is_file());
    assert_eq!(world.call("sessions.list", json!({}))["sessions"], json!([]));
}

#[test]
fn the_fingerprint_is_one_repositorys_own() {
    let mut world = World::new();
    let (repo, clone) = (world.repo(""), world.path("clone"));
    world.sh(&repo, "git clone -q . ../clone");
    let first = world.create(&repo);
    world.restart(&[]);
    let fingerprint = |from| world.record(&world.create(from))["repoFingerprint"].clone();
    assert_eq!(fingerprint(&repo), world.record(&first)["repoFingerprint"]);
    assert_eq!(fingerprint(&first.path), fingerprint(&repo));
    assert_ne!(fingerprint(&clone), fingerprint(&repo));
}

#[test]
fn a_restored_session_has_its_worktree_and_tab_and_takes_a_turn() {
    let world = World::new();
    let (key, tree) = world.start(&world.repo(""), json!({}));
    world.ask(&key, "@@exec echo draft > notes.txt");
    world.delete(&key);
    assert_eq!(world.call("sessions.restore", json!({"key": key}))["worktree"]["id"], tree.id);
    assert_eq!(world.call("tabs.list", json!({}))["tabs"][0]["sessionKey"], key);
    world.ask(&key, "@@exec cp notes.txt copy.txt");
    assert_eq!(world.sh(&tree.path, "cat copy.txt"), "draft");
}

/// Deletes the session, and gives the reason why its worktree stayed.
fn preserved(world: &World, key: &str) -> String {
    let deleted = world.delete(key);
    assert_eq!(deleted["deleted"], true);
    let path = text(&deleted["worktreePreserved"]["path"]);
    world.sh(path.as_ref(), "test -f a.txt; git rev-parse HEAD");
    text(&deleted["preservedReason"]).to_owned()
}

#[test]
fn an_unrelated_session_keeps_the_worktree_and_a_child_goes_with_it() {
    let world = World::new();
    let repo = world.repo("");
    let join = |cwd: &Path, parent: Option<&str>| {
        world.create_session(cwd, json!({"worktree": false, "title": "Guest", "parentKey": parent}))
    };
    let (key, tree) = world.start(&repo, json!({}));
    join(&tree.path, Some(&key));
    assert_eq!(world.delete(&key), json!({"deleted": true}));
    assert_eq!(world.call("sessions.list", json!({}))["sessions"], json!([]));

    let (key, tree) = world.start(&repo, json!({}));
    let guest = join(&tree.path.join("src"), None);
    assert!(preserved(&world, &key).contains("\"Guest\" is using it"));
    world.ask(&guest, "Still here?");
}

#[test]
fn a_worktree_stays_when_its_snapshot_fails() {
    let world = World::new();
    let repo = world.repo("");
    let (key, tree) = world.start(&repo, json!({}));
    world.sh(&tree.path, "echo draft > notes.txt");
    let before = world.observe(&tree.path);
    world.sh(&repo, "git update-ref refs/coppice/snapshots HEAD");
    assert!(preserved(&world, &key).contains("snapshot failed"));
    assert_eq!(world.observe(&tree.path), before);

    world.sh(&repo, "git update-ref -d refs/coppice/snapshots");
    world.assert_comes_back(&tree);
}

#[test]
fn a_worktree_stays_when_its_teardown_fails() {
    let world = World::new();
    let repo = world.repo("");
    world.trust_commands(&repo, "teardown = 'echo the database is busy; exit 3'");
    let (key, _) = world.start(&repo, json!({}));
    assert!(preserved(&world, &key).contains("the database is busy"));
    world.assert_notice("the database is busy");
}

#[test]
fn a_worktree_stays_when_it_holds_another() {
    let world = World::new();
    let (key, tree) = world.start(&world.repo(""), json!({}));
    world.sh(&tree.path, "git worktree add -q inner");
    assert!(preserved(&world, &key).contains("holds another worktree"));
}

#[test]
fn a_live_sessions_worktree_cannot_be_removed_or_purged() {
    let world = World::new();
    let (_, tree) = world.start(&world.repo(""), json!({}));
    assert_eq!(world.call("worktrees.remove", tree.params())["removed"], false);
    assert_eq!(world.refusal("worktrees.purge", tree.params())["code"], "invalid_state");
    assert!(tree.path.is_dir());
}

#[test]
fn a_restore_overwrites_nothing_that_has_taken_the_path() {
    let world = World::new();
    let tree = world.create(&world.repo(""));
    world.sh(&tree.path, "echo draft > notes.txt");
    world.archive(&tree);
    std::fs::create_dir(&tree.path).unwrap();
    world.sh(&tree.path, "echo theirs > notes.txt");
    assert!(text(&world.refusal("worktrees.restore", tree.params())["message"]).contains("Something else"));
    assert_eq!(world.sh(&tree.path, "cat notes.txt; rm notes.txt"), "theirs");
    world.restore(&tree);
    assert_eq!(world.sh(&tree.path, "cat notes.txt"), "draft");
}

#[test]
fn bad_names_bases_and_ids_are_refused_and_leave_nothing() {
    let world = World::new();
    let repo = world.repo("");
    let long = "x".repeat(65);
    let bad = [
        ("name", "../out"),
        ("name", "-f"),
        ("name", ""),
        ("name", &long),
        ("baseRef", "nowhere"),
        ("baseRef", "--all"),
        ("branch", "nowhere"),
        ("branch", "-f"),
    ];
    for (field, value) in bad {
        let error = world.refusal("worktrees.create", json!({"repoRoot": repo, field: value}));
        assert_eq!(error["code"], "invalid_params", "{field} {value}: {error}");
        assert!(error["data"]["nextSteps"][0].is_string());
    }
    for method in ["remove", "restore", "purge", "merge", "repair", "undoMerge"] {
        assert_eq!(world.refusal(&format!("worktrees.{method}"), json!({"id": "../x"}))["code"], "not_found");
    }
    assert_eq!(world.records(), [] as [Value; 0]);
    assert_eq!(world.sh(&repo, "git for-each-ref --format='%(refname)'"), "refs/heads/main");
}

//! A new worktree is ready to work in: included files, setup, ports, and the choice of branch.

use coppice_testkit::{eventually, json, text};

use crate::world::World;

const WITH_REMOTE: &str = "git clone -q --bare . ../remote; git remote add origin ../remote
                           git fetch -q origin; git branch -qu origin/main";

#[test]
fn included_files_are_copied_whatever_editor_saved_the_list() {
    let world = World::new();
    let repo = world.repo(
        r"mkdir -p config/local node_modules/package; echo key > .env; chmod 600 .env; echo edited > a.txt
          touch src/.env config/local/db.json config/local/skip.json node_modules/package/.env plan.local.md",
    );
    let lists =
        [r"# Secrets\n.env\nconfig/local/*\n!skip.json\na.txt\n", r"\357\273\277.env\r\nconfig/local/*\r\n!skip.json"];
    for list in lists {
        world.sh(&repo, &format!("printf '{list}' > .worktreeinclude"));
        let tree = world.create(&repo);
        assert_eq!(world.sh(&tree.path, "git ls-files --others"), ".env\nconfig/local/db.json\nsrc/.env");
        assert_eq!(world.sh(&tree.path, "cat .env a.txt; find .env -perm 600"), "key\none\n.env");
    }
}

#[test]
fn an_include_never_reads_or_writes_through_a_symlink() {
    let world = World::new();
    let outside = world.path("outside");
    let repo = world.repo(&format!(
        "mkdir ../outside; git switch -qc trap; ln -s '{0}' config; git add config; git commit -qm Trap; git switch -q main
         mkdir config; touch config/key; ln -s '{0}' leak; ln -s a.txt near; printf 'key\\nleak\\nnear\\n' > .worktreeinclude",
        outside.display()
    ));
    let tree = world.create_with(&repo, json!({"baseRef": "trap"}));
    assert_eq!(world.sh(&tree.path, "git ls-files --others; readlink near"), "near\na.txt");
    assert_eq!(outside.read_dir().unwrap().count(), 0);
    world.assert_notice("config/key, leak");
}

#[test]
fn setup_waits_for_trust_and_a_changed_command_needs_it_again() {
    let world = World::new();
    let repo = world.repo("mkdir .coppice; echo \"setup = 'echo first > ran'\" > .coppice/config.toml");
    let waiting = world.create(&repo);
    assert!(!waiting.path.join("ran").exists());
    assert_eq!(world.assert_notice("Trust the project")["action"]["cwd"], json!(repo));
    world.call("projects.trust", json!({"cwd": repo}));
    eventually("the skipped setup has run", || waiting.path.join("ran").exists());
    assert_eq!(world.sh(&world.create(&repo).path, "cat ran"), "first");

    world.sh(&repo, "echo \"setup = 'echo second > ran'\" > .coppice/config.toml");
    assert!(!world.create(&repo).path.join("ran").exists());
}

#[test]
fn a_setup_that_failed_runs_again_once_it_is_mended() {
    let world = World::new();
    let repo = world.repo("");
    world.trust_commands(&repo, "setup = 'echo no such package; false'");
    let (live, archived) = (world.create(&repo), world.create(&repo));
    world.assert_notice("no such package");
    world.archive(&archived);
    world.trust_commands(&repo, "setup = 'touch ran'");
    eventually("the mended setup has run", || live.path.join("ran").exists());
    world.restore(&archived);
    assert!(archived.path.join("ran").exists());
}

#[test]
fn commands_are_never_read_from_a_worktree() {
    let world = World::new();
    let repo = world.repo("");
    world.trust_commands(&repo, "setup = 'touch trusted'");
    let tree = world.create(&repo);
    let planted = "setup = 'touch ../planted'\nteardown = 'touch ../planted'";
    world.sh(
        &tree.path,
        &format!("mkdir .coppice; echo \"{planted}\" > .coppice/config.toml; git add .; git commit -qm Plant"),
    );
    world.archive(&world.create(&tree.path));
    world.archive(&tree);
    assert!(!tree.path.with_file_name("planted").exists());
}

#[test]
fn setup_shows_its_output_in_the_transcript_and_a_failure_stops_the_start() {
    let world = World::new();
    let repo = world.repo("");
    world.trust_commands(
        &repo,
        "setup = 'echo installing in $COPPICE_WORKTREE_NAME; test $COPPICE_WORKTREE_NAME = good'",
    );
    let (key, _) = world.start(&repo, json!({"worktreeName": "good"}));
    assert!(world.call("chat.history", json!({"sessionKey": key})).to_string().contains("installing in good"));

    let error = world.refusal("sessions.create", json!({"agentId": "scripted", "cwd": repo, "worktreeName": "bad"}));
    assert_eq!((&error["code"], &error["data"]["stage"]), (&json!("start_failed"), &json!("setup_start")));
    assert!(text(&error["message"]).contains("installing in bad"), "{error}");
    assert_eq!((world.records().len(), world.listed_by_git(&repo)), (1, 2));
}

#[test]
fn setup_runs_again_after_a_teardown() {
    let world = World::new();
    let repo = world.repo("");
    world.trust_commands(&repo, "setup = 'echo up >> log'\nteardown = 'echo down >> log'");
    let (key, tree) = world.start(&repo, json!({}));
    world.delete(&key);
    world.call("sessions.restore", json!({"key": key}));
    assert_eq!(world.sh(&tree.path, "cat log"), "up\ndown\nup");
}

#[test]
fn each_worktree_has_its_own_ports_for_setup_and_the_agent() {
    let world = World::new();
    let repo = world.repo("");
    world.trust_commands(&repo, "setup = 'echo $COPPICE_PORT > port'");
    let (key, first) = world.start(&repo, json!({}));
    world.ask(&key, "@@exec echo $COPPICE_PORT >> port");
    let port = world.record(&first)["port"].as_i64().unwrap();
    assert_eq!(world.sh(&first.path, "cat port"), format!("{port}\n{port}"));
    world.delete(&key);
    let other: i64 = world.sh(&world.create(&repo).path, "cat port").parse().unwrap();
    assert!((other - port).abs() >= 10);
    assert_eq!(world.restore(&first)["port"], port);
}

#[test]
fn an_existing_branch_is_opened_unless_it_is_checked_out() {
    let world = World::new();
    let repo = world.repo(&format!("git branch theirs; {WITH_REMOTE}; git branch -D theirs; git branch feature/login"));
    let (_, local) = world.start(&repo, json!({"worktreeBranch": "feature/login"}));
    assert_eq!(world.sh(&local.path, "git branch --show-current"), "feature/login");
    let remote = world.create_with(&repo, json!({"branch": "theirs"}));
    assert_eq!(world.sh(&remote.path, "git rev-parse --abbrev-ref HEAD @{upstream}"), "theirs\norigin/theirs");
    let error = world.refusal("worktrees.create", json!({"repoRoot": repo, "branch": "main"}));
    assert!(text(&error["message"]).contains("already checked out"), "{error}");
}

#[test]
fn the_users_own_worktree_is_opened_and_merged_and_never_removed() {
    let mut world = World::new();
    let (repo, own) = (world.repo("git worktree add -q ../own"), world.path("own"));
    let adopted = world.call("worktrees.adopt", json!({"path": own}));
    let id = json!({"id": adopted["id"]});
    let key = world.create_session(&own, json!({"worktree": false}));
    world.ask(&key, "@@exec echo two > a.txt");
    assert_eq!(world.call("worktrees.merge", id.clone())["status"], "merged");
    assert_eq!(world.sh(&repo, "cat a.txt"), "two");
    let before = world.observe(&own);

    world.delete(&key);
    assert_eq!(world.call("worktrees.remove", id.clone())["removed"], false);
    world.restart(&[("COPPICE_GC_DAYS_AHEAD", "100")]);
    world.gc();
    world.call("worktrees.purge", id);
    assert_eq!(world.observe(&own), before);
    world.call("sessions.restore", json!({"key": key}));
    world.ask(&key, "Hello");
}

#[test]
fn a_base_behind_its_remote_is_pointed_out() {
    let world = World::new();
    let repo = world.repo(&format!("git commit -q --allow-empty -m Newer; {WITH_REMOTE}; git reset -q HEAD^"));
    let base = world.call("worktrees.base", json!({"repoRoot": repo}));
    assert_eq!(json!([base["baseRef"], base["upstream"], base["behind"]]), json!(["main", "origin/main", 1]));
    world.create(&repo);
    world.assert_notice("1 commit behind origin/main");
}

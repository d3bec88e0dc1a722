use coppice_testkit::write;

use crate::*;

#[test]
fn a_conflict_goes_back_to_the_same_worker_who_needs_no_git_to_mend_it() {
    let project = Project::new();
    let mend = format!("@@later @@exec grep -c '<<<<<<<' cart.js\\n@@write cart.js both\\n{DONE}");
    let (late, key) = project.worker(&format!("Late\n@@write cart.js late\n{mend}\n@@hold gate\n{DONE}"), json!({}));
    let (early, _) = project.worker(&writes("cart.js"), json!({}));
    project.until_attempt_is(&early, "completed");
    project.sandbox.open_gate("gate");

    project.until_attempt_is(&late, "completed");
    assert_mentions(&json!(project.told(&key)[1]), "conflict markers in \\\"cart.js\\\"");
    assert!(project.engine.history(&key).iter().any(|item| item["kind"] == "tool" && item["text"] == "1\n"));
    assert_eq!(project.sandbox.sh(&project.repository, &format!("git show {}:cart.js", project.branch)), "both");
    assert_eq!(list(&project.show()["dispatches"]).len(), 2);
}

#[test]
fn a_failed_check_goes_back_with_its_output_and_nothing_merges_until_it_passes() {
    let project = Project::new();
    let spec = format!("{}\n@@later @@say Mending\\n@@hold gate\\n@@write b.txt b\\n{DONE}", writes("a.txt"));
    let (task, key) = project.worker(&spec, json!({ "check": "test -f b.txt || { echo b.txt is missing; exit 1; }" }));
    project.engine.event("item.changed", |data| data["item"]["text"] == "Mending");
    assert_mentions(&json!(project.told(&key)[1]), "> b.txt is missing");
    assert_eq!(
        (project.statuses(), project.files_on_branch()),
        (vec!["dispatched".to_owned()], "README.md".to_owned())
    );

    project.sandbox.open_gate("gate");
    project.until_attempt_is(&task, "completed");
    assert_eq!(project.files_on_branch(), "README.md a.txt b.txt");
}

#[test]
fn a_worker_that_claims_success_and_changes_nothing_does_not_get_past_the_check() {
    let project = Project::new();
    let (task, key) =
        project.worker(&format!("Cart\n@@later {DONE}\n@@later {DONE}\n{DONE}"), json!({ "check": "false" }));
    assert_mentions(&project.until_attempt_is(&task, "failed")["problem"]["message"], "The check failed");
    assert_eq!((project.told(&key).len(), project.statuses()), (3, vec!["ready".to_owned()]));
}

#[test]
fn an_untrusted_project_check_pauses_the_run_with_the_work_kept() {
    let project = Project::new();
    let ran = project.sandbox.root.join("ran");
    write(project.repository.join(".coppice/config.toml"), format!("check = 'touch {}'", ran.display()));
    project.task(&writes("a.txt"), json!({}));
    project.schedule(json!({}));
    assert_mentions(&project.until_run_is("paused")["run"]["pause"], "trust");
    assert!(!ran.exists());

    project.engine.call("projects.trust", json!({ "cwd": project.repository }));
    project.call("runResume", json!({ "run": project.run }));
    assert_eq!(list(&project.until_run_is("completed")["dispatches"]).len(), 1);
    assert!(ran.exists());
}

#[test]
fn a_worker_that_goes_on_talking_after_its_report_is_cut_short() {
    let project = Project::new();
    let (task, _) = project.worker(&format!("{}\n@@stall", writes("a.txt")), json!({}));
    project.until_attempt_is(&task, "completed");
    assert_eq!(project.files_on_branch(), "README.md a.txt");
}

#[test]
fn the_branch_can_be_opened_for_review_and_still_takes_more_work() {
    let project = Project::new();
    let opened =
        project.engine.call("worktrees.create", json!({ "repoRoot": project.repository, "branch": project.branch }));
    let (task, _) = project.worker(&writes("a.txt"), json!({}));
    project.until_attempt_is(&task, "completed");
    assert!(PathBuf::from(text(&opened["path"])).join("a.txt").exists());
    assert_eq!(project.engine.call("worktrees.merge", json!({ "id": opened["id"] }))["status"], "merged");
    assert!(project.repository.join("a.txt").exists());
}

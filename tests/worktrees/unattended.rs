//! Merges of a worker's task, which nobody watches.

use std::path::PathBuf;

use coppice_testkit::{Value, eventually, json, text};

use crate::world::World;

const DONE: &str = r#"@@mcp worker_done {"summary":"done"}"#;

struct Run {
    world: World,
    repo: PathBuf,
    record: Value,
}

impl Run {
    fn new(prepare: &str) -> Self {
        let world = World::new();
        let repo = world.repo(prepare);
        let record = world.call("orchestration.runCreate", json!({"objective": "Checkout", "cwd": repo}))["run"].take();
        Self { world, repo, record }
    }

    /// Gives the worker's receipt.
    fn work(&self, spec: &str, check: &str) -> Value {
        let task = json!({"run": self.record["id"], "spec": format!("Work\n{spec}\n{DONE}"), "check": check});
        let task = self.world.call("orchestration.taskCreate", task)["task"]["id"].take();
        self.world.call("orchestration.workerStart", json!({"task": task, "agent": "scripted"}))
    }

    fn until_branch_has(&self, file: &str) {
        eventually(file, || self.files().contains(file));
    }

    fn files(&self) -> String {
        self.world.sh(&self.repo, &format!("git ls-tree --name-only {} | xargs", text(&self.record["branch"])))
    }

    fn until_told(&self, worker: &Value, words: &str) {
        let told = |item: &Value| item["kind"] == "user" && text(&item["text"]).contains(words);
        eventually(words, || self.world.history(text(&worker["sessionKey"])).iter().any(told));
    }
}

#[test]
fn a_runs_branch_resets_no_other() {
    let run = Run::new("git branch coppice/run-checkout; git commit -q --allow-empty -m Newer");
    assert_eq!(run.record["branch"], "coppice/run-checkout-2");
    assert_eq!(run.world.sh(&run.repo, "git log -1 --format=%s coppice/run-checkout"), "Start");
}

#[test]
fn no_hook_that_a_worker_wrote_is_run() {
    let run = Run::new("git config core.hooksPath hooks");
    let names = "pre-commit post-commit post-merge post-checkout post-index-change reference-transaction";
    let plant =
        format!("mkdir hooks; for name in {names}; do echo 'touch ~/ran' > hooks/$name; done; chmod +x hooks/*");
    let opened = run.world.create_with(&run.repo, json!({"branch": run.record["branch"]}));
    run.work(&format!("@@exec {plant}"), "true");
    run.until_branch_has("hooks");
    run.work("@@exec touch second", "true");
    run.until_branch_has("second");
    run.world.create(&opened.path);
    run.world.sh(&opened.path, "test ! -e ~/ran; git commit -q --allow-empty -m 'By hand'; test -e ~/ran");
}

#[test]
fn conflict_markers_and_nested_repositories_go_back_to_the_worker() {
    let run = Run::new("");
    let marked = run.work(&format!("@@exec echo late > a.txt\n@@later {DONE}\n@@hold gate"), "true");
    run.work("@@exec echo early | tee a.txt early", "true");
    run.until_branch_has("early");
    run.world.sandbox.open_gate("gate");
    run.until_told(&marked, "still have conflict markers");
    run.until_told(
        &run.work("@@exec git init -q nested; git -C nested commit -q --allow-empty -m Nested", "true"),
        "another repository",
    );
    assert_eq!(run.world.sh(&run.repo, &format!("git show {}:a.txt", text(&run.record["branch"]))), "early");
}

#[test]
fn a_check_that_is_cut_off_merges_nothing_and_leaves_nothing_for_the_next() {
    let run = Run::new("");
    let stopped = run.work("@@exec touch first", "touch stray ~/checking; sleep 600");
    eventually("the check runs", || run.world.path("user/checking").exists());
    run.world.call("orchestration.workerStop", json!({"dispatch": stopped["dispatchId"]}));
    run.work("@@exec touch second", "test ! -e stray");
    run.until_branch_has("second");
    assert_eq!(run.files(), ".gitignore a.txt second src");
}

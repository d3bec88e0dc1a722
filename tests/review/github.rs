use crate::*;

/// A project whose remote is a bare repository, and a stand-in `gh` that knows `state`.
pub fn on_github(state: Option<Value>) -> Desk {
    let desk = Desk::prepared(&[], |sandbox| {
        let node = std::process::Command::new("node").args(["-p", "process.execPath"]).output().unwrap().stdout;
        let node = String::from_utf8(node).unwrap();
        install(
            sandbox,
            "gh",
            &format!("exec '{}' '{}/tests/support/gh.mjs' \"$@\"", node.trim(), env!("CARGO_MANIFEST_DIR")),
        );
        state.inspect(|state| write(sandbox.root.join("user/github.json"), state.to_string()));
    });
    desk.sh("git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q");
    desk
}

#[test]
fn work_is_pushed_and_opens_one_pull_request_whose_checks_show() {
    let desk = on_github(Some(json!({})));
    let chat = desk.chat_in(&desk.project, json!({ "title": "--Fix $(login)", "worktreeName": "fix" }));
    assert_eq!(chat.call("github.pull", json!({})), json!({}));
    assert_mentions(&chat.refusal("github.publish", json!({})), "already has all");
    for content in ["1", "2"] {
        chat.sh(&format!("echo {content} > a"));
        let pull = chat.call("github.publish", json!({ "draft": true }));
        assert_eq!(
            (&pull["number"], text(&pull["title"]), text(&pull["state"])),
            (&json!(1), "--Fix $(login)", "draft")
        );
        assert_eq!(desk.sh("git -C ../remote show coppice/fix:a"), content);
    }

    let file = desk.sandbox.root.join("user/github.json");
    let mut state: Value = std::fs::read_to_string(&file).unwrap().parse().unwrap();
    assert_eq!(
        (text(&state["pulls"][0]["baseRefName"]), text(&state["pulls"][0]["body"])),
        ("main", "- --Fix $(login)\n")
    );
    state["pulls"][0]["state"] = json!("MERGED");
    state["pulls"][0]["statusCheckRollup"] = json!([
        { "__typename": "CheckRun", "name": "test", "status": "COMPLETED", "conclusion": "TIMED_OUT", "detailsUrl": "https://ci.example/1" },
        { "__typename": "CheckRun", "name": "lint", "status": "IN_PROGRESS", "conclusion": "", "detailsUrl": "" },
        { "__typename": "StatusContext", "context": "deploy", "state": "SUCCESS", "targetUrl": "https://ci.example/2" },
    ]);
    write(file, state.to_string());
    let pull = chat.call("github.pull", json!({}))["pull"].take();
    assert_eq!((text(&pull["state"]), each(&pull["checks"], "state")), ("merged", vec!["failed", "pending", "passed"]));
}

#[test]
fn signed_out_nothing_is_committed_or_pushed() {
    let desk = on_github(None);
    let chat = desk.chat();
    chat.sh("echo a > a");
    assert_eq!(chat.refusal("github.publish", json!({}))["data"]["nextSteps"], json!(["Run `gh auth login`."]));
    assert_eq!(chat.sh("git status --short; git ls-remote --heads \"$HOME/../remote\" | wc -l"), "?? a\n1");
}

#[test]
fn a_session_starts_from_an_issue_or_a_pull_request() {
    let desk = on_github(Some(json!({
        "issues": [{ "number": 1, "title": "Slow cart", "body": "It takes\r\na minute" }],
        "pulls": [
            { "number": 2, "title": "Cache it", "headRefName": "cache", "baseRefName": "main" },
            { "number": 3, "title": "From a fork", "headRefName": "main", "baseRefName": "main", "isCrossRepository": true },
        ],
    })));
    desk.sh("git clone -q ../remote ../theirs; cd ../theirs; echo c > cache; git add .; git commit -qm Cache
             git push -q origin HEAD:refs/heads/cache HEAD:refs/pull/2/head HEAD:refs/pull/3/head");
    let topics = desk.engine.call("github.list", json!({ "cwd": desk.project }));
    assert_eq!((each(&topics["issues"], "title"), list(&topics["pulls"]).len()), (vec!["Slow cart"], 2));

    let start = |number: u32| {
        let key =
            desk.sh(&format!("'{}' run --github {number} --agent scripted --detach", desk.sandbox.program.display()));
        desk.open(&key)
    };
    assert!(start(1).said()[0].contains("issues/1:\n\n> Slow cart\n> \n> It takes\n> a minute"));
    for (number, branch) in [(2, "cache"), (3, "pull-3")] {
        let chat = start(number);
        assert_eq!(
            (chat.sh("git branch --show-current"), chat.changed(json!({}))),
            (branch.into(), vec!["cache".into()])
        );
    }
    assert_eq!(desk.sh("git log --format=%s main"), "Start");
    assert_mentions(
        &desk.engine.refusal("github.prepare", json!({ "cwd": desk.project, "number": 9 })),
        "Could not resolve",
    );
}

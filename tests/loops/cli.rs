use std::process::Stdio;

use coppice_testkit::{Value, json};

use crate::{BUSY, DONE, Desk, WORK, assert_mentions};

/// The exit status and both streams, with what differs from run to run masked.
fn coppice(desk: &Desk, args: &[&str]) -> String {
    let output = desk.sandbox.coppice().args(args).current_dir(&desk.repository).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    format!("{}\n--- stdout\n{stdout}--- stderr\n{stderr}", output.status)
}

fn masked(check: impl FnOnce()) {
    let filters = vec![
        (r"loop_[0-9a-f]{16}", "[loop]"),
        (r"\b[0-9a-f]{8}\b", "[key]"),
        (r"/\S+/worktrees/\w+", "[worktrees]"),
        (r"\b\d+s\b", "0s"),
    ];
    insta::with_settings!({ filters => filters }, { check() });
}

#[test]
fn it_shows_progress_and_exits_0_on_completion() {
    let desk = Desk::new(&[DONE, &format!("@@write cart.txt mended\n@@usage 90 10 0.25\n{DONE}")]);
    masked(|| {
        let args = ["loop", "Mend the cart", "--check", "cat cart.txt", "--verifier", "judge"];
        insta::assert_snapshot!(coppice(&desk, &args), @r#"
        exit status: 0
        --- stdout
        Finished.
        <promise>DONE</promise>
        Finished.
        <promise>DONE</promise>
        Looks right.
        <promise>VERIFIED</promise>
        "Mend the cart" is completed: iteration 2 of 500, 0s, 100 tokens, $0.25.
        --- stderr
        Making a worktree
        Starting worker
        Working in [worktrees]/mend-cart
        [run] Check: cat cart.txt
        cat: cart.txt: No such file or directory
        [run] Check: cat cart.txt (failed with 1)
        [1/500] check failed, no change
        [edit] cart.txt (+1 -0)
        [run] Check: cat cart.txt
        mended
        Asking judge to verify
        [2/500] done, 1 file +1 -0
        "#);
        insta::assert_snapshot!(coppice(&desk, &["loop", "show", "mend"]), @r#"
        exit status: 0
        --- stdout
        "Mend the cart" is completed: iteration 2 of 500, 0s, 100 tokens, $0.25.

        N   OUTCOME       CHANGES       TIME  COST
        1   check failed  no change     0s    0 tokens
        2   done          1 file +1 -0  0s    100 tokens, $0.25
        --- stderr
        "#);
        insta::assert_snapshot!(coppice(&desk, &["loop", "show", "mend", "2"]), @r#"
        exit status: 0
        --- stdout
        Iteration 2: done, 1 file +1 -0, 100 tokens, $0.25. Its transcript: `coppice log [key]`

        The agent said:
          Finished.
          <promise>DONE</promise>

        The check passed.
          mended

        The verifier accepted it:
          Looks right.
          <promise>VERIFIED</promise>

        cart.txt
        @@ -0,0 +1 @@
        +mended
        --- stderr
        "#);
        insta::assert_snapshot!(coppice(&desk, &["loop", "ls"]), @r#"
        exit status: 0
        --- stdout
        ID                     STATUS     ITERATION  SESSION   TASK
        [loop]  completed  2/500      [key]  Mend the cart
        --- stderr
        "#);
    });
}

#[test]
fn any_other_end_exits_1() {
    let desk = Desk::new(&[WORK]);
    let args = ["loop", "Mend the cart", "--session", &desk.key, "--max-iterations", "2"];
    masked(|| {
        insta::assert_snapshot!(coppice(&desk, &args), @r#"
    exit status: 1
    --- stdout
    Getting there
    Getting there
    "Mend the cart" is exhausted: iteration 2 of 2, 0s, 0 tokens.
    It has used its 2 iterations, and the agent has not reported the task as done.
    See what it did with `coppice loop show [loop]`.
    --- stderr
    [run] echo more >> work.txt
    [1/2] not done yet, 1 file +1 -0
    [run] echo more >> work.txt
    [2/2] not done yet, 1 file +1 -0
    "#)
    });
    let output = desk.sandbox.coppice().args(args).arg("--json").output().unwrap();
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &printed["loop"]["status"]), (Some(1), &json!("exhausted")));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
fn ctrl_c_pauses_it_and_resume_follows_it_again() {
    let desk = Desk::new(&[BUSY, DONE]);
    let mut command = desk.sandbox.coppice();
    let running = command.args(["loop", "Mend the cart", "-s", &desk.key]).stdout(Stdio::piped()).spawn().unwrap();
    desk.until_said("Working");
    desk.sandbox.sh(&desk.cwd, &format!("kill -INT {}", running.id()));
    let output = running.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &desk.live_loop()["status"]), (Some(130), &json!("paused")));
    assert_mentions(String::from_utf8_lossy(&output.stdout), "coppice loop resume loop_");
    let resumed = coppice(&desk, &["loop", "resume", "Mend"]);
    assert!(resumed.starts_with("exit status: 0") && resumed.contains("completed (unverified)"), "{resumed}");
}

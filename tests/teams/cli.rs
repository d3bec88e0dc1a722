use crate::{CLAIM, Crew, IDLE, REPORT, sandbox, script, sends};

/// The exit status and both streams.
fn coppice(crew: &Crew, args: &[&str]) -> String {
    let output = crew.sandbox.coppice().args(args).current_dir(&crew.repository).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    format!("{}\n--- stdout\n{stdout}--- stderr\n{stderr}", output.status)
}

fn masked(check: impl FnOnce()) {
    let ids = [
        (r"[0-9a-f-]{36}", "[id]"),
        (r"task_[0-9a-f]{16}", "[task]"),
        (r"\b[0-9a-f]{8}\b", "[key]"),
        (r"\b\d+s\b", "0s"),
    ];
    insta::with_settings!({ filters => Vec::from(ids) }, { check() });
}

#[test]
fn start_follows_the_team_and_exits_0_when_the_objective_is_done() {
    let works = format!("{CLAIM}\n@@write cart.txt x\n{REPORT}");
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[&works])]);
    crew.tell("delete");
    let plans = r#"@@exec coppice task add $(coppice call teams.own | grep -o 'run_[0-9a-f]*') 'Write the cart'"#;
    script(&crew.sandbox, "lead", &[plans, &format!("{}\n{REPORT}", sends("user", "It is in cart.txt"))]);
    masked(|| {
        insta::assert_snapshot!(coppice(&crew, &["team", "start", "crew", "Add a cart"]), @r#"
        exit status: 0
        --- stdout
        Team crew is finished: "Add a cart"
        The lead reported the objective done.
        The lead says: All done
        1 of 1 tasks are on coppice/run-add-cart.
        --- stderr
        Starting lead, worker
        New task: Write the cart
        worker, "Write the cart": working
        worker, "Write the cart": merging
        worker, "Write the cart": completed
        A message from lead:
          It is in cart.txt
        "#);
        insta::assert_snapshot!(coppice(&crew, &["team", "show", "add a"]), @r#"
        exit status: 0
        --- stdout
        Team crew is finished: "Add a cart"
        The lead reported the objective done.
        The lead says: All done
        1 of 1 tasks are on coppice/run-add-cart.
        0 of 10000 messages, 0s of 120 minutes, 4 members at once.

        MEMBER  AGENT   STATUS     TURNS  MAIL  SESSION
        lead *  lead    completed  2/500  0     [key]
        worker  worker  completed  1/500  0     [key]

        ID                     STATUS     TITLE           DEPENDS ON
        [task]  completed  Write the cart
        --- stderr
        "#);
    });
}

#[test]
fn a_team_is_listed_written_to_stopped_and_removed() {
    let crew = Crew::create(sandbox("", &[("lead", &[IDLE]), ("worker", &[IDLE])]));
    crew.until_quiet();
    coppice(&crew, &["team", "send", "crew", "worker", "Hello"]);
    crew.until_told("worker", "> Hello");
    masked(|| {
        insta::assert_snapshot!(coppice(&crew, &["team", "defs"]), @r#"
        exit status: 0
        --- stdout
        NAME      FROM      MEMBERS
        build     built in  lead (claude), first (codex), second (codex), reviewer (claude)
        crew      user      lead (lead), worker (worker)
        research  built in  lead (claude), code (claude), history (claude), sceptic (claude)
        --- stderr
        "#);
        insta::assert_snapshot!(coppice(&crew, &["team", "ls"]), @r#"
        exit status: 0
        --- stdout
        ID                                    TEAM  STATUS  MEMBERS  OBJECTIVE
        [id]  crew  active  2        Mend the cart
        --- stderr
        "#);
        insta::assert_snapshot!(coppice(&crew, &["team", "stop", "crew"]), @r#"
        exit status: 0
        --- stdout
        Team crew is finished: "Mend the cart"
        You shut it down.
        0 of 0 tasks are on coppice/run-mend-cart.
        --- stderr
        "#);
        insta::assert_snapshot!(coppice(&crew, &["team", "rm", &crew.id[..8]]), @r#"
        exit status: 0
        --- stdout
        The team is deleted. Its branch stays, and `coppice ls --archived` has its members.
        --- stderr
        "#);
        insta::assert_snapshot!(coppice(&crew, &["team", "show", "crew"]), @r#"
        exit status: 1
        --- stdout
        --- stderr
        error: No team matches "crew".
          List them with `coppice team ls`.
        "#);
    });
}

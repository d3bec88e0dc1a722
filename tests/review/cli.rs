use crate::*;

impl Desk {
    /// Each command, with what it printed on both streams.
    fn session_at_a_shell(&self, commands: &[&str]) -> String {
        let run = |command: &&str| {
            let printed =
                self.sh(&format!("'{}' {command} 2>&1 || echo \"[exit $?]\"", self.sandbox.program.display()));
            format!("$ {command}\n{printed}\n")
        };
        commands.iter().map(run).collect()
    }
}

#[test]
fn work_is_read_reverted_commented_on_and_rewound() {
    let desk = Desk::new(&[("cart.js", "total\n")]);
    let chat = desk.chat();
    chat.turn("Mend the cart\n@@exec echo sum > cart.js");
    chat.turn("Add notes\n@@exec echo note > notes.md");
    let printed = desk.session_at_a_shell(&[
        "diff mend",
        "diff mend --turn 2 --stat",
        "revert mend cart.js --hunk 1",
        "revert mend --undo",
        "comment mend cart.js:1 Why sum",
        "search add notes",
        "rewind mend 3",
        "rewind mend",
        "turns mend",
        "diff mend --stat",
        "rewind mend --undo",
        "comment mend --send",
    ]);
    insta::with_settings!({ filters => vec![(&chat.key[..8], "[ key  ]"), (r"\d+s ago", "0s ago")] }, { insta::assert_snapshot!(printed, @r#"
    $ diff mend
    --- a/cart.js
    +++ b/cart.js
    @@ -1 +1 @@
    -total
    +sum
    --- /dev/null
    +++ b/notes.md
    @@ -0,0 +1 @@
    +note
    $ diff mend --turn 2 --stat
    CHANGE    LINES  FILE
    modified  +1 -1  cart.js
    $ revert mend cart.js --hunk 1
    Reverted. Undo with `coppice revert [ key  ] --undo`.
    $ revert mend --undo
    The change is back.
    $ comment mend cart.js:1 Why sum
    cart.js:1  Why sum
    $ search add notes
    KEY       SESSION        TEXT
    [ key  ]  Mend the cart  Add notes @@exec echo note > notes.md
    $ rewind mend 3
    error: The session has no turn 3.
      List them with `coppice turns [ key  ]`.
    [exit 1]
    $ rewind mend
    Rewound. Undo with `coppice rewind [ key  ] --undo`.
    $ turns mend
    TURN  MESSAGE
    1     Mend the cart

    REWIND  MADE    UNDOING BRINGS BACK
    1       0s ago  Add notes
    $ diff mend --stat
    CHANGE    LINES  FILE
    modified  +1 -1  cart.js
    $ rewind mend --undo
    The rewind is undone.
    $ comment mend --send
    Sent.
    "#); });
}

#[test]
fn agents_are_compared_and_one_is_published() {
    let desk = github::on_github(Some(json!({})));
    let keys = desk.session_at_a_shell(&["compare -a scripted -a scripted Try"]);
    let chats: Vec<_> = keys.lines().skip(1).map(|key| desk.open(key)).collect();
    chats.iter().for_each(|chat| drop(chat.sh("pwd > README.md")));
    let kept = chats.iter().find(|chat| chat.folder.ends_with("scripted-try")).unwrap();
    let printed = desk.session_at_a_shell(&[
        "worktree collisions",
        &format!("keep {}", kept.key),
        "worktree collisions",
        "worktree update scripted-try",
        "worktree publish scripted-try --title 'Say where'",
        "worktree commit scripted-try",
        "worktree pull scripted-try",
    ]);
    let filters = vec![
        (r"\b[0-9a-f]{16}\b|\b[0-9a-f]{8}\b", "[key]"),
        (r"scripted-try\S* and scripted-try\S*", "[one] and [other]"),
    ];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(printed, @r#"
    $ worktree collisions
    [one] and [other] conflict in:
      README.md
    $ keep [key]
    Deleted [key]. Undo with `coppice restore [key]`.
    $ worktree collisions
    No collisions.
    $ worktree update scripted-try
    It already has all of main.
    $ worktree publish scripted-try --title 'Say where'
    #1 Say where (open)
    https://github.example/shop/shop/pull/1
    $ worktree commit scripted-try
    Nothing to commit.
    $ worktree pull scripted-try
    #1 Say where (open)
    https://github.example/shop/shop/pull/1
    "#); });
}

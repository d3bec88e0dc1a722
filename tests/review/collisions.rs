use crate::*;

impl Desk {
    fn collisions(&self) -> Value {
        self.engine.call("worktrees.collisions", json!({ "repoRoot": self.project }))["collisions"].take()
    }
}

#[test]
fn a_collision_is_what_git_would_call_a_conflict() {
    let desk = Desk::new(&[("a", &numbered(40)), ("log", "0\n"), (".gitattributes", "log merge=union\n")]);
    let (one, other) = (desk.chat(), desk.chat());
    for (ours, theirs, collide) in [
        ("sed -i 2s/.*/x/ a", "sed -i 2s/.*/y/ a", true),
        ("sed -i 2s/.*/x/ a", "sed -i 30s/.*/y/ a", false),
        ("sed -i 2s/.*/x/ a", "sed -i 2s/.*/x/ a", false),
        ("sed -i 2s/.*/x/ a; git commit -qam X", "rm a", true),
        ("mv a b", "sed -i 2s/.*/y/ a", false),
        ("mv a b; sed -i 2s/.*/x/ b", "sed -i 2s/.*/y/ a", true),
        ("mv a b", "mv a c", true),
        ("echo 1 > new", "echo 2 > new", true),
        ("echo 1 > new", "mkdir new; echo 2 > new/in", true),
        ("echo 1 >> log", "echo 2 >> log", false),
    ] {
        for (chat, script) in [(&one, ours), (&other, theirs)] {
            chat.sh(&format!("git reset -q --hard main; git clean -fdq; {script}"));
        }
        let found = desk.collisions();
        let [ours_commit, theirs_commit] =
            [&one, &other].map(|chat| chat.sh("git add -A; git commit -qm Work --allow-empty; git rev-parse HEAD"));
        let by_git =
            desk.sh(&format!("git merge-tree --write-tree {ours_commit} {theirs_commit} > /dev/null || echo conflict"));
        assert_eq!((!list(&found).is_empty(), !by_git.is_empty()), (collide, collide), "{ours} | {theirs}: {found}");
        assert_eq!(desk.collisions(), found);
    }
}

#[test]
fn only_live_and_unmerged_work_collides() {
    let desk = Desk::new(&[("a", "0\n"), ("b", &numbered(40))]);
    let (one, other) = (desk.chat(), desk.chat());
    one.sh("echo 1 > a; sed -i 2s/.*/x/ b");
    other.sh("echo 2 > a");
    assert_eq!(desk.collisions(), json!([{ "worktrees": [one.worktree(), other.worktree()], "files": ["a"] }]));
    let summary = desk.engine.call("changes.summary", json!({ "sessionKeys": [other.key, one.key] }));
    assert_eq!(summary["collisions"], desk.collisions());

    desk.engine.call("sessions.delete", json!({ "key": other.key }));
    assert_eq!(desk.collisions(), json!([]));
    desk.engine.call("sessions.restore", json!({ "key": other.key }));
    assert_eq!(list(&desk.collisions()).len(), 1);

    one.call("worktrees.merge", json!({}));
    desk.chat().sh("sed -i 30s/.*/y/ b");
    assert_eq!(desk.collisions(), json!([]));
}

//! States that no one thought to write down: random edits and git commands, from a fixed seed.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::world::World;

const NAMES: &[&str] =
    &["a.txt", "a.txt", "src/b.txt", "src", "src/deep/c.txt", "new file", "é.bin", ".env", ".gitattributes"];
const CONTENTS: &[&str] = &["", r"one\n", r"two\r\n", r"mixed\r\nlines\n", r"\0\377", r"* text=auto eol=crlf\n"];
/// `$f` is a name and `$text` some content. A step that fails is part of the state.
const STEPS: &[&str] = &[
    "put",
    r#"put; git add -f "$f""#,
    r#"put; git add -f "$f"; echo more >> "$f""#,
    r#"put; git add -fN "$f""#,
    r#"put; git add -A; git commit -m Step"#,
    r#"rm -r "$f""#,
    r#"rm -rf "$f"; mkdir -p "$f""#,
    r#"rm -rf "$f"; ln -s elsewhere "$f""#,
    r#"chmod 700 "$f""#,
    r#"git rm -r --cached "$f""#,
    r#"git mv "$f" moved"#,
    r#"git update-index --assume-unchanged "$f"; put"#,
    r#"git update-index --skip-worktree "$f"; put"#,
    r#"rm -rf "$f"; git init "$f"; git -C "$f" commit --allow-empty -m Nested"#,
    "git switch --detach",
    "git reset --soft HEAD^",
    "git merge other",
    "git rebase --autostash other",
    "git cherry-pick other",
    "git stash; git stash apply",
];
const PREPARE: &str = "git switch -qc other; echo theirs | tee a.txt src/b.txt; git commit -qam Theirs
                       git switch -q main; echo ours > a.txt; git commit -qam Ours";

fn script() -> impl Strategy<Value = String> {
    let step = (select(NAMES), select(CONTENTS), select(STEPS));
    let step = step.prop_map(|(name, content, step)| format!("f='{name}' text='{content}'; {step}\n"));
    prop::collection::vec(step, 3..12).prop_map(|steps| steps.concat())
}

#[test]
fn any_state_comes_back() {
    let world = World::new();
    let repo = world.repo(PREPARE);
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&script(), |script| {
        let tree = world.create(&repo);
        let put = r#"put() { mkdir -p "$(dirname "$f")"; printf "$text" > "$f"; }"#;
        world.sh(&tree.path, &format!("set +e; {put}\n{script}git stash clear"));
        world.assert_comes_back(&tree);
        // A live worktree that is in conflict would not survive the next case's pruning.
        world.archive(&tree);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

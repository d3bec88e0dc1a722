//! A sandbox with a running engine, and the steps that every test here takes.

use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use coppice_testkit::{Client, Engine, Sandbox, Value, eventually, json, list, text, write};

pub const FIRST_COMMIT: &str = "git add .; git commit -qm Start";
/// Enough for the project to get a spare checkout.
pub const MANY_FILES: &str =
    "mkdir many; for n in $(seq 150); do echo $n > many/$n.txt; done; git add .; git commit -qm Many";
pub const WITH_SUBMODULE: &str = "git config --global protocol.file.allow always; git init -qb main ../library
    echo library > ../library/a.txt; git -C ../library add .; git -C ../library commit -qm Library
    git submodule -q add ../library sub; git commit -qm Submodule";

pub struct World {
    engine: Option<Engine>,
    pub sandbox: Sandbox,
}

pub struct Tree {
    pub id: String,
    pub path: PathBuf,
    pub branch: String,
    pub repo: PathBuf,
}

pub struct Spare {
    pub files: PathBuf,
    /// Held open, so that no other folder can get its inode.
    folder: std::fs::File,
}

impl Tree {
    fn of(record: &Value) -> Self {
        let field = |name: &str| text(&record[name]).to_owned();
        Self { id: field("id"), path: field("path").into(), branch: field("branch"), repo: field("repoRoot").into() }
    }

    pub fn params(&self) -> Value {
        json!({"id": self.id})
    }
}

impl Spare {
    pub fn became(&self, tree: &Tree) -> bool {
        self.folder.metadata().unwrap().ino() == tree.path.metadata().unwrap().ino()
    }
}

fn with(mut params: Value, name: &str, value: Value) -> Value {
    params[name] = value;
    params
}

impl World {
    pub fn new() -> Self {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
        Self { engine: Some(sandbox.start()), sandbox }
    }

    /// Kills the engine, and starts one with these further variables.
    pub fn restart(&mut self, variables: &[(&str, &str)]) {
        self.engine = None;
        let mut command = self.sandbox.coppice();
        command.envs(variables.iter().copied());
        self.engine = Some(self.sandbox.serve(command));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.sandbox.root.join(name)
    }

    pub fn home(&self) -> &Path {
        &self.sandbox.home
    }

    #[track_caller]
    pub fn sh(&self, folder: &Path, script: &str) -> String {
        self.sandbox.sh(folder, script)
    }

    /// Makes the repository `project`, and runs `script` in it.
    pub fn repo(&self, script: &str) -> PathBuf {
        let repo = self.path("project");
        write(repo.join("a.txt"), "one\n");
        write(repo.join("src/b.txt"), "bee\n");
        write(repo.join(".gitignore"), ".env\n*.local.md\nnode_modules/\n");
        self.sh(&repo, &format!("git init -qb main; {FIRST_COMMIT}\n{script}"));
        repo
    }

    pub fn trust_commands(&self, repo: &Path, commands: &str) {
        write(repo.join(".coppice/config.toml"), commands);
        self.call("projects.trust", json!({"cwd": repo}));
    }

    #[track_caller]
    pub fn create(&self, repo: &Path) -> Tree {
        self.create_with(repo, json!({}))
    }

    #[track_caller]
    pub fn create_with(&self, repo: &Path, params: Value) -> Tree {
        Tree::of(&self.call("worktrees.create", with(params, "repoRoot", json!(repo))))
    }

    /// A new session's key, and its worktree.
    #[track_caller]
    pub fn start(&self, cwd: &Path, params: Value) -> (String, Tree) {
        let key = self.create_session(cwd, params);
        let tree = Tree::of(self.records().iter().find(|record| record["ownerId"] == key).unwrap());
        (key, tree)
    }

    #[track_caller]
    pub fn delete(&self, key: &str) -> Value {
        self.call("sessions.delete", json!({"key": key}))
    }

    #[track_caller]
    pub fn archive(&self, tree: &Tree) -> Value {
        let result = self.call("worktrees.remove", tree.params());
        assert!(result["removed"] == true && !tree.path.exists(), "{result}");
        result
    }

    #[track_caller]
    pub fn restore(&self, tree: &Tree) -> Value {
        self.call("worktrees.restore", tree.params())
    }

    #[track_caller]
    pub fn merge(&self, tree: &Tree, params: Value) -> Value {
        self.call("worktrees.merge", with(params, "id", json!(tree.id)))
    }

    #[track_caller]
    pub fn gc(&self) -> Value {
        self.call("worktrees.gc", json!({}))
    }

    pub fn records(&self) -> Vec<Value> {
        list(&self.call("worktrees.list", json!({}))["worktrees"]).to_vec()
    }

    #[track_caller]
    pub fn record(&self, tree: &Tree) -> Value {
        self.records().into_iter().find(|record| record["id"] == tree.id).unwrap()
    }

    /// The length of `git worktree list`.
    pub fn listed_by_git(&self, repo: &Path) -> usize {
        self.sh(repo, "git worktree list").lines().count()
    }

    /// Waits for the spare checkout that making `tree` has set off.
    pub fn spare(&self, tree: &Tree) -> Spare {
        let folder = self.home().join("worktrees/.aside/spares").join(text(&self.record(tree)["repoFingerprint"]));
        eventually("the spare is ready", || folder.join("seal.json").exists());
        Spare { folder: std::fs::File::open(folder.join("files")).unwrap(), files: folder.join("files") }
    }

    #[track_caller]
    pub fn assert_notice(&self, words: &str) -> Value {
        let notices = self.call("notices.list", json!({}));
        let found = list(&notices["notices"]).iter().find(|notice| text(&notice["message"]).contains(words));
        assert!(found.is_some(), "no notice says {words:?}: {notices:#}");
        found.cloned().unwrap_or_default()
    }
}

impl Deref for World {
    type Target = Client;

    fn deref(&self) -> &Client {
        self.engine.as_ref().unwrap()
    }
}

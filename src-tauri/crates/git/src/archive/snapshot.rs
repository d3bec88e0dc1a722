//! Writes one commit that reaches every object a worktree's git folder names. Its tree is the index.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid};
use serde::{Deserialize, Serialize};

use super::Archive;
use crate::command::{Run, index_entries};
use crate::refs::{head_branch, tip};
use crate::{Result, folders, platform};

/// The refs of one worktree that a merge, rebase, cherry-pick, revert or bisect leaves.
const OPERATION_REFS: [&str; 8] = [
    "ORIG_HEAD",
    "AUTO_MERGE",
    "MERGE_AUTOSTASH",
    "REBASE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_HEAD",
    "BISECT_EXPECTED_REV",
];
const WORKTREE_REFS: [&str; 3] = ["refs/worktree/*", "refs/bisect/*", "refs/rewritten/*"];
/// The files, and folders of files, in which such an operation writes object ids among other text.
const OPERATION_FILES: [&str; 6] =
    ["MERGE_HEAD", "BISECT_START", "BISECT_LOG", "rebase-merge", "rebase-apply", "sequencer"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub commit: String,
    pub head: Option<String>,
    /// The branch that was checked out or being rebased.
    pub current: Option<Tip>,
    /// The worktree's own branch, which may be the same.
    pub own: Option<Tip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    pub branch: String,
    pub commit: String,
}

/// Objects by kind.
#[derive(Default)]
struct Needed {
    commits: BTreeSet<String>,
    trees: BTreeSet<String>,
    blobs: BTreeSet<String>,
}

impl Archive {
    /// Writes objects only: no ref, index or file changes.
    pub async fn snapshot(&self, own_branch: &str) -> Result<Snapshot> {
        let (own_branch, rebasing) = (own_branch.to_owned(), self.live.rebasing().map(|(branch, _)| branch));
        let history = self.live.read(move |repository| {
            let tip = |branch: String| Some(Tip { commit: tip(repository, &branch)?, branch });
            let head = repository.refname_to_id("HEAD").ok().map(|id| id.to_string());
            let current = head_branch(repository).or(rebasing).and_then(tip);
            Ok((Snapshot { commit: String::new(), head, current, own: tip(own_branch) }, named_objects(repository)?))
        });
        let ((mut snapshot, mut needed), (tree, stages)) = tokio::try_join!(history, self.index_tree())?;
        needed.blobs.extend(stages);
        needed.commits.extend([&snapshot.current, &snapshot.own].into_iter().flatten().map(|tip| tip.commit.clone()));
        needed.commits.retain(|commit| Some(commit) != snapshot.head.as_ref());
        let mut parents: Vec<String> = snapshot.head.iter().cloned().chain(needed.commits).collect();

        let trees = needed.trees.iter().map(|id| format!("040000 tree {id}\t{id}\n"));
        let listing: String = trees.chain(needed.blobs.iter().map(|id| format!("100644 blob {id}\t{id}\n"))).collect();
        if !listing.is_empty() {
            let conflicts = self.live.git(["mktree", "--missing"]).stdin(listing).line().await?;
            parents.push(self.write_commit(&conflicts, &[], "Objects that the staged tree does not hold").await?);
        }
        let (path, files) = (self.live.path.display(), self.aside.path.display());
        let message = format!("Coppice snapshot of {path}\n\nThe tree is what was staged. The files are in {files}");
        snapshot.commit = self.write_commit(&tree, &parents, &message).await?;
        Ok(snapshot)
    }

    /// The index as a tree, and the blobs of its conflicts, past and present, which no tree can hold.
    async fn index_tree(&self) -> Result<(String, Vec<String>)> {
        const RESOLVED: &str = "U";
        let scratch = tempfile::tempdir_in(&self.live.git_dir)?;
        let index = scratch.path().join("index");
        if self.live.index().exists() {
            fs_err::copy(self.live.index(), &index)?;
        }
        let write_tree = || self.live.git_on(&index, ["write-tree", "--missing-ok"]).line();
        let list = self.live.git(["ls-files", "-z", "-t", "--sparse", "--unmerged", "--resolve-undo"]);
        let (tree, conflicts) = tokio::join!(write_tree(), list.bytes());
        let (conflicts, mut blobs, mut paths) = (conflicts?, Vec::new(), Vec::new());
        for (words, path) in index_entries(&conflicts) {
            let [tag, mode, id, ..] = words[..] else { continue };
            blobs.extend((mode != "160000").then(|| id.to_owned()));
            if tag != RESOLVED {
                paths.extend([platform::bytes(path), b"\0"].concat());
            }
        }
        if paths.is_empty() {
            return Ok((tree?, blobs));
        }
        self.live.git_on(&index, ["update-index", "--force-remove", "-z", "--stdin"]).stdin(paths).run().await?;
        Ok((write_tree().await?, blobs))
    }

    /// Unlike `commit-tree`, this needs no identity and takes any number of parents.
    async fn write_commit(&self, tree: &str, parents: &[String], message: &str) -> Result<String> {
        let signature = format!("Coppice <coppice@localhost> {} +0000", coppice_api::now() / 1000);
        let mut text = format!("tree {tree}\n");
        parents.iter().for_each(|parent| text.extend(["parent ", parent, "\n"]));
        let _ = write!(text, "author {signature}\ncommitter {signature}\n\n{message}\n");
        self.live.git(["hash-object", "-t", "commit", "-w", "--stdin"]).stdin(text).line().await
    }
}

fn named_objects(repository: &git2::Repository) -> Result<Needed> {
    let mut ids: BTreeSet<Oid> = OPERATION_REFS.iter().flat_map(|name| repository.refname_to_id(name)).collect();
    // After `git add --intent-to-add` the index names the empty blob, which its tree leaves out.
    ids.insert(Oid::hash_object_ext(ObjectType::Blob, b"", repository.object_format())?);
    for glob in WORKTREE_REFS {
        ids.extend(repository.references_glob(glob)?.flatten().filter_map(|reference| reference.target()));
    }
    if repository.reference_has_log("HEAD")? {
        ids.extend(repository.reflog("HEAD")?.iter().flat_map(|entry| [entry.id_old(), entry.id_new()]));
    }
    for word in OPERATION_FILES.iter().flat_map(|name| hex_words(&repository.path().join(name))) {
        ids.extend(repository.find_object_by_prefix(&word, None).map(|object| object.id()));
    }
    let mut needed = Needed::default();
    for object in ids.into_iter().flat_map(|id| repository.find_object(id, None)) {
        let object = if object.kind() == Some(ObjectType::Tag) { object.peel(ObjectType::Any)? } else { object };
        let kind = match object.kind() {
            Some(ObjectType::Commit) => &mut needed.commits,
            Some(ObjectType::Tree) => &mut needed.trees,
            _ => &mut needed.blobs,
        };
        kind.insert(object.id().to_string());
    }
    Ok(needed)
}

/// Whatever could be an object id, whole or abbreviated, in a file or in the files of a folder.
fn hex_words(path: &Path) -> BTreeSet<String> {
    let files: Vec<PathBuf> = if path.is_dir() { folders::children(path) } else { vec![path.to_owned()] };
    let mut words = BTreeSet::new();
    for text in files.iter().filter(|file| file.is_file()).flat_map(std::fs::read) {
        let found = text.split(|byte| !byte.is_ascii_hexdigit()).filter(|word| (7..=64).contains(&word.len()));
        words.extend(found.map(|word| String::from_utf8_lossy(word).into_owned()));
    }
    words
}

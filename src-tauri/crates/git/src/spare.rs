//! A checkout made ahead of time, which git does not know of until a new worktree claims it by rename.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::command::Run;
use crate::folders::{self, Census};
use crate::worktree::Settings;
use crate::{Checkout, Result, Watch, blocking, platform};

pub struct Spare {
    pub folder: PathBuf,
}

/// Written last, so a spare without one is unfinished.
#[derive(Serialize, Deserialize)]
pub struct Seal {
    commit: String,
    recipe: String,
    census: Census,
}

impl Spare {
    pub async fn build(&self, source: &Checkout, commit: &str) -> Result<Option<Watch>> {
        let settings = source.settings().await?;
        let recipe = recipe(source, &settings).await;
        let files = folders::make_inside(&self.folder, "files")?;
        let read_tree = ["read-tree", "--reset", "-u", "--no-recurse-submodules", commit];
        let checkout = source
            .git_on(&self.folder.join("index"), settings.on_every_core())
            .args(read_tree)
            .cwd(&files)
            .env("GIT_WORK_TREE", &files);
        checkout.supervised().run().await?;
        let (watch, census) = blocking(move || Ok((Watch::start(&files), Census::of(&files)?))).await?;
        let seal = Seal { commit: commit.to_owned(), recipe, census };
        fs_err::write(self.seal_file(), serde_json::to_vec(&seal).map_err(std::io::Error::from)?)?;
        Ok(watch)
    }

    pub fn built_at(&self) -> Option<SystemTime> {
        self.seal_file().metadata().and_then(|metadata| metadata.modified()).ok()
    }

    /// Gives the seal if claiming the spare would give just what a fresh checkout of `commit` gives.
    pub async fn inspect(
        &self,
        source: &Checkout,
        settings: &Settings,
        commit: &str,
        watch: Option<Watch>,
    ) -> Option<Seal> {
        let seal: Seal = serde_json::from_slice(&std::fs::read(self.seal_file()).ok()?).ok()?;
        if seal.recipe != recipe(source, settings).await {
            return None;
        }
        let (files, then) = (self.folder.join("files"), seal.census);
        let untouched = blocking(move || {
            Ok(watch.is_some_and(|watch| watch.saw_nothing()) && folders::is_real(&files)
                || then.is_unchanged(&Census::of(&files)?))
        });
        let same_attributes = source.agree_on(&seal.commit, commit, &["*.gitattributes", ".lfsconfig"]);
        let (untouched, same_attributes) = tokio::try_join!(untouched, same_attributes).ok()?;
        (untouched && same_attributes).then_some(seal)
    }

    /// Gives the files to `worktree`, which has none yet, and brings them to `commit`.
    pub async fn claim(&self, seal: Seal, worktree: &Checkout, commit: &str) -> Result<()> {
        fs_err::remove_file(self.seal_file())?;
        fs_err::rename(worktree.path.join(".git"), self.folder.join("files/.git"))?;
        fs_err::rename(self.folder.join("files"), &worktree.path)?;
        // The copy's later time tells git that it need not read again the files written just before the index.
        fs_err::copy(self.folder.join("index"), worktree.index())?;
        if seal.commit != commit {
            let read_tree = ["read-tree", "-m", "-u", "--no-recurse-submodules", &seal.commit, commit];
            worktree.git(read_tree).supervised().run().await?;
        }
        Ok(())
    }

    fn seal_file(&self) -> PathBuf {
        self.folder.join("seal.json")
    }
}

/// A digest of all, beside the commit, that decides what a checkout holds.
async fn recipe(source: &Checkout, settings: &Settings) -> String {
    const SECTIONS: [&str; 6] = ["attr.", "core.", "feature.", "filter.", "index.", "lfs."];
    let home = PathBuf::from(source.runner.variable("HOME").await.unwrap_or_default());
    let user_attributes = match settings.get("core.attributesfile").map(platform::path) {
        Some(file) => file.strip_prefix("~").map_or_else(|_| source.path.join(file), |rest| home.join(rest)),
        None => source
            .runner
            .variable("XDG_CONFIG_HOME")
            .await
            .map_or(home.join(".config"), Into::into)
            .join("git/attributes"),
    };
    let files: [&Path; 3] =
        [&user_attributes, &source.common_dir().join("info/attributes"), &source.git_dir.join("info/sparse-checkout")];
    let mut digest = Sha256::new();
    for entry in settings.entries().filter(|entry| SECTIONS.iter().any(|section| entry.starts_with(section.as_bytes())))
    {
        digest.update([entry, b"\0"].concat());
    }
    for file in files {
        digest.update([&std::fs::read(file).unwrap_or_default()[..], b"\0"].concat());
    }
    hex::encode(digest.finalize())
}

impl Checkout {
    /// Whether the checkout is large enough that claiming a spare beats making it afresh.
    pub fn deserves_spare(&self) -> bool {
        const INDEX_OF_A_HUNDRED_FILES: u64 = 8_000;
        self.index().metadata().is_ok_and(|index| index.len() >= INDEX_OF_A_HUNDRED_FILES)
    }
}

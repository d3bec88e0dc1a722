use std::path::Path;
use std::time::Duration;

use crate::command::Run;
use crate::{Checkout, Repository, Result, folders};

const CLONE_LIMIT: Duration = Duration::from_secs(10 * 60);

impl Checkout {
    /// Each submodule that `.gitmodules` names, cloned or not, unless its name or path would lead outside.
    fn declared_submodules(&self) -> Vec<(String, Checkout)> {
        let file = self.path.join(".gitmodules");
        let mut declared = Vec::new();
        let is_file = file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        let Some(Ok(config)) = is_file.then(|| git2::Config::open(&file)) else { return declared };
        let Ok(mut entries) = config.entries(None) else { return declared };
        while let Some(Ok(entry)) = entries.next() {
            let key = String::from_utf8_lossy(entry.name_bytes());
            let Some(name) = key.strip_prefix("submodule.").and_then(|key| key.strip_suffix(".path")) else { continue };
            let path = crate::platform::path(if entry.has_value() { entry.value_bytes() } else { b"" });
            if [Path::new(name), path].iter().all(|part| folders::stays_inside(part) && part.file_name().is_some()) {
                let submodule = self.beside(self.git_dir.join("modules").join(name), self.path.join(path));
                declared.extend(folders::is_real(&submodule.path).then(|| (name.to_owned(), submodule)));
            }
        }
        declared
    }

    /// The submodules that are checked out, with their repositories inside this checkout's git folder.
    pub(crate) fn submodules(&self) -> Vec<Checkout> {
        let declared = self.declared_submodules().into_iter().map(|(_, submodule)| submodule);
        declared.filter(|submodule| submodule.git_dir.is_dir() && submodule.path.join(".git").is_file()).collect()
    }

    /// Mends the links between submodules and their git folders, after either has moved.
    pub async fn relink_submodules(&self) -> Result<()> {
        let mut waiting = self.submodules();
        while let Some(submodule) = waiting.pop() {
            if !submodule.is_linked() {
                submodule.write_git_file()?;
                let set = submodule.git(["config", "core.worktree"]).env("GIT_WORK_TREE", &submodule.path);
                set.arg(&submodule.path).run().await?;
            }
            waiting.extend(submodule.submodules());
        }
        Ok(())
    }

    /// Clones a submodule from the user's own copy, which needs no network and shares its objects by hard link.
    async fn seed(&self, name: &str, submodule: &Checkout, source: &Checkout) -> Result<()> {
        let settings = self.settings().await?;
        let setting = |key: &str| settings.get(&format!("submodule.{name}.{key}")).map(crate::platform::path);
        let Some(url) = setting("url").filter(|_| setting("update") != Some(Path::new("none"))) else { return Ok(()) };
        let partial = source.read(|source| Ok(source.config()?.get_bool("remote.origin.promisor").is_ok())).await?;
        if partial || !folders::children(&submodule.path).is_empty() {
            return Ok(());
        }
        fs_err::create_dir_all(submodule.git_dir.parent().unwrap_or(&self.git_dir))?;
        let clone = self.runner.command("git").args(["clone", "--quiet", "--no-checkout", "--origin=origin"]);
        let clone = clone.arg("--separate-git-dir").arg(&submodule.git_dir).arg("--").arg(&source.git_dir);
        clone.arg(&submodule.path).cwd(&self.path).supervised().run().await?;
        let their_remote = "+refs/remotes/origin/*:refs/remotes/origin/*";
        submodule
            .git(["fetch", "--quiet", "--prune", "--refmap=", "origin", their_remote, "^refs/remotes/origin/HEAD"])
            .run()
            .await?;
        submodule.git(["config", "--", "remote.origin.url"]).arg(url).run().await
    }
}

impl Repository {
    /// Checks out every submodule of `worktree`, at any depth.
    pub async fn update_submodules(&self, worktree: &Checkout) -> Result<()> {
        let mut waiting = vec![worktree.clone()];
        while let Some(parent) = waiting.pop() {
            let declared = parent.declared_submodules();
            if declared.is_empty() {
                continue;
            }
            {
                let _registry = self.registry.lock().await;
                parent.git(["submodule", "--quiet", "init"]).run().await?;
            }
            for (name, submodule) in &declared {
                let Ok(inside) = submodule.git_dir.strip_prefix(&worktree.git_dir) else { continue };
                let source = self.beside(self.git_dir.join(inside), self.path.clone());
                if source.git_dir.join("HEAD").is_file() && !folders::exists(&submodule.git_dir) {
                    parent.seed(name, submodule, &source).await?;
                }
            }
            let update = parent.git(["submodule", "--quiet", "update", "--force"]);
            update.supervised().timeout(CLONE_LIMIT).run().await?;
            waiting.extend(parent.submodules());
        }
        Ok(())
    }
}

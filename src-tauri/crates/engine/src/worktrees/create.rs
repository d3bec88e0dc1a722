use std::path::{Path, PathBuf};

use coppice_api::notices::Variant;
use coppice_api::worktrees::{Base, OwnerKind, Worktree};
use coppice_api::{ApiError, ApiResult, Code, SessionKey, WorktreeId, now};
use coppice_git::names::{self, Branches};
use coppice_git::{Checkout, Location, Repository, Start, folders};
use coppice_store::worktrees::{Setup, Stage, StoredWorktree};

use super::Place;
use super::held::Held;
use super::locks::Lock;
use crate::{Engine, fail_point};

pub(crate) struct NewWorktree {
    pub place: Place,
    pub name: Option<String>,
    /// The prompt, which names the worktree when `name` does not.
    pub name_hint: String,
    pub base_ref: Option<String>,
    /// An existing branch to open.
    pub branch: Option<String>,
    /// Where a new branch starts, if not at its base.
    pub commit: Option<String>,
    pub owner: Option<SessionKey>,
}

/// A worktree of the repository at `location` that has yet to be named.
fn draft(location: &Location, base_ref: String, owner: Option<SessionKey>) -> StoredWorktree {
    let id = WorktreeId::fresh();
    StoredWorktree {
        git_dir: Repository::git_dir_of(&location.common_dir, id.as_str()),
        record: Worktree {
            id,
            name: String::new(),
            path: PathBuf::new(),
            branch: String::new(),
            base_ref,
            repo_root: location.root.clone(),
            repo_fingerprint: location.fingerprint(),
            owner_kind: if owner.is_some() { OwnerKind::Session } else { OwnerKind::Manual },
            owner_id: owner.map(|key| key.0),
            created_at: now(),
            removed_at: None,
            snapshot_ref: None,
            adopted: None,
            port: None,
            merged: None,
        },
        stage: Stage::Creating,
        common_dir: location.common_dir.clone(),
        for_checks: false,
        made_branch_at: None,
        used_at: now(),
        review_at: None,
        setup: Setup::Due,
        archived: None,
        merge: None,
        merging: None,
    }
}

impl Engine {
    pub(crate) async fn create_worktree(&self, new: NewWorktree) -> ApiResult<Worktree> {
        let location = new.place.in_repository()?;
        let (repository, source) = self.open(location);
        let hint = new.branch.as_deref().map_or(&*new.name_hint, |branch| branch.trim_start_matches("coppice/"));
        let name = new.name.as_deref().map_or_else(|| Ok(names::from_prompt(hint)), names::chosen)?;
        let (base, branches) = tokio::try_join!(source.base(new.base_ref), repository.branches())?;
        let existing = match &new.branch {
            Some(branch) => Some(existing_branch(&repository, branch).await?),
            None => None,
        };
        let commit =
            existing.as_ref().map_or(new.commit.as_ref().unwrap_or(&base.commit), |(_, commit)| commit).clone();

        let mut stored = draft(location, base.base_ref.clone(), new.owner);
        stored.made_branch_at = (!matches!(existing, Some((Start::Branch { .. }, _)))).then(|| commit.clone());
        let folder = folders::make_inside(&self.aside()?.worktree_dir, location.fingerprint())?;
        let branches = Branches::new(branches);
        let candidates = names::numbered(name).filter_map(move |name| {
            let branch = new
                .branch
                .clone()
                .or_else(|| Some(branches.for_worktree(&name)).filter(|own| branches.is_free(own)))?;
            Some((folder.join(name), branch)).filter(|(path, _)| !folders::exists(path))
        });
        let mut held = self.begin(stored, candidates).await?;

        let own = || Start::NewBranch { name: held.stored.record.branch.clone(), commit: commit.clone() };
        let start = existing.map_or_else(own, |(start, _)| start);
        held.materialise(&source, &start, &commit).await?;
        // A session starts in the subfolder that was chosen, which the base may lack.
        let subfolder = new.place.cwd.strip_prefix(&new.place.checkout).unwrap_or(Path::new(""));
        let _ = folders::make_inside(&held.stored.record.path, subfolder);
        if matches!(start, Start::NewBranch { .. }) {
            held.point_out_stale(&base).await;
        }
        self.prepare_spare(&held, source, base.commit);
        Ok(held.stored.record)
    }

    /// Makes the project's merge worktree at `path`.
    pub(super) async fn create_for_checks(
        &self,
        location: &Location,
        path: PathBuf,
        commit: &str,
    ) -> ApiResult<Held<'_>> {
        let stored = StoredWorktree { for_checks: true, ..draft(location, commit.to_owned(), None) };
        let mut held = self.begin(stored, std::iter::once((path, String::new()))).await?;
        held.materialise(&self.open(location).0, &Start::Detached { commit: commit.to_owned() }, commit).await?;
        Ok(held)
    }

    pub(super) async fn adopt_worktree(&self, path: &Path, base_ref: Option<String>) -> ApiResult<Worktree> {
        let place = self.locate(path).await?;
        let location = place.in_repository()?;
        if let Some(known) =
            self.worktree_containing(&place.checkout).await?.filter(|known| known.path == place.checkout)
        {
            return Ok(known);
        }
        let (true, Some(branch)) = (location.is_linked(), place.branch.clone()) else {
            let message = format!("{} is not a linked worktree that is on a branch.", place.checkout.display());
            return Err(ApiError::new(Code::InvalidParams, message).next_step("Choose one from `git worktree list`."));
        };
        let mut stored = draft(location, self.open(location).0.base(base_ref).await?.base_ref, None);
        (stored.stage, stored.git_dir) = (Stage::Live, location.git_dir.clone());
        (stored.record.adopted, stored.setup) = (Some(true), Setup::Done { command: None, commit: None });
        Ok(self.begin(stored, std::iter::once((place.checkout, branch))).await?.stored.record)
    }

    /// Records the worktree under the first path and branch that no other has.
    async fn begin(
        &self,
        mut stored: StoredWorktree,
        candidates: impl Iterator<Item = (PathBuf, String)> + Send + 'static,
    ) -> ApiResult<Held<'_>> {
        let guard = self.worktrees.locks.take(Lock::Worktree(stored.record.id.clone())).await;
        let record = self.store.write(move |tx| {
            for (path, branch) in candidates {
                if tx.worktree_at(&path)?.is_none() {
                    let record = &mut stored.record;
                    record.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                    (record.path, record.branch) = (path, branch);
                    record.port = tx.free_port(record)?;
                    tx.save_worktree(&stored)?;
                    return Ok(stored);
                }
            }
            Err(ApiError::new(Code::InvalidState, "Another worktree is recorded at that path.")
                .next_step("Find it with `coppice worktree ls`."))
        });
        Ok(Held::new(self, record.await?, guard))
    }
}

/// How to start on `branch`, and its commit.
pub(super) async fn existing_branch(repository: &Repository, branch: &str) -> ApiResult<(Start, String)> {
    let (name, unknown) = (branch.to_owned(), || coppice_git::Error::UnknownRef(branch.to_owned()));
    if branch.starts_with('-') {
        return Err(unknown().into());
    }
    let Some(commit) = repository.tip(branch).await? else {
        let remote_branch = repository.remote_branch(branch).await?.ok_or_else(unknown)?;
        let commit = repository.base(Some(format!("refs/remotes/{remote_branch}"))).await?.commit;
        return Ok((Start::Tracking { name, remote_branch }, commit));
    };
    match repository.holders_of(branch).await?.first() {
        None => Ok((Start::Branch { name }, commit)),
        Some(holder) => {
            let path = holder.path.display();
            Err(ApiError::new(Code::InvalidState, format!("The branch {branch} is already checked out in {path}."))
                .next_step(format!("Work there, with `coppice run --here` in {path}."))
                .next_step("Or use it as the base of a new branch."))
        }
    }
}

impl Held<'_> {
    /// Takes a worktree from `Creating` to `Live`, or leaves no trace of it.
    pub async fn materialise(&mut self, source: &Checkout, start: &Start, commit: &str) -> ApiResult<()> {
        fail_point("create.recorded");
        if let Err(error) = Box::pin(self.check_out(source, start, commit)).await {
            Box::pin(self.destroy()).await?;
            return Err(error);
        }
        fail_point("create.furnished");
        self.mark_used();
        self.enter(Stage::Live).await
    }

    async fn check_out(&self, source: &Checkout, start: &Start, commit: &str) -> ApiResult<()> {
        let (checkout, aside) = (self.checkout(), self.aside());
        let staging = aside.make(aside.staging())?;
        let register = self.repository.register(source, &checkout, start, &staging);
        let prepare = async {
            let settings = source.settings().await?;
            let spare = self.reserve_spare(source, &settings, commit).await;
            Ok::<_, ApiError>((settings, spare))
        };
        // Not `try_join`, which would cut git off halfway through registering.
        let (registered, prepared) = tokio::join!(register, prepare);
        registered?;
        let (settings, spare) = prepared?;
        fail_point("create.registered");
        match spare {
            Some(spare) => spare.claim(&checkout, commit).await?,
            None => checkout.fill(&settings).await?,
        }
        fail_point("create.filled");
        Box::pin(self.furnish()).await;
        // An agent can edit the hooks in its own worktree.
        let users_own = if source.path.starts_with(&aside.worktree_dir) { &self.repository } else { source };
        if let Some(hook) = users_own.checkout_hook(&settings).await?
            && let Err(error) = checkout.run_checkout_hook(&hook, commit).await
        {
            self.tell(Variant::Warning, "The post-checkout hook failed", error.to_string()).await;
        }
        Ok(())
    }

    /// Adds submodules and included files. The worktree is of use without them, so a failure is only told.
    pub async fn furnish(&self) {
        let checkout = self.checkout();
        if let Err(error) = self.repository.update_submodules(&checkout).await {
            let message =
                format!("{error}\nRun `git submodule update --init --recursive` in {}.", checkout.path.display());
            self.tell(Variant::Warning, "Submodules are missing", message).await;
        }
        let trouble = match self.repository.copy_included(&checkout).await.as_deref() {
            Ok([]) => return,
            Ok(left_out) => format!("A symlink would lead outside the checkout: {}", listed(left_out)),
            Err(error) => error.to_string(),
        };
        self.tell(Variant::Warning, "Some of .worktreeinclude was not copied", trouble).await;
    }

    async fn point_out_stale(&self, Base { base_ref, upstream, behind, .. }: &Base) {
        if let (Some(upstream), 1..) = (upstream, behind) {
            let (name, commits) = (&self.stored.record.name, if *behind == 1 { "commit" } else { "commits" });
            let message = format!("{name} starts from {base_ref}, which is {behind} {commits} behind {upstream}.");
            self.tell(Variant::Info, "The base is behind its remote", message).await;
        }
    }
}

/// The first few paths, for a message.
pub(crate) fn listed(paths: &[PathBuf]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<_> = paths.iter().take(SHOWN).map(|path| path.to_string_lossy()).collect();
    let more = paths.len().saturating_sub(SHOWN);
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

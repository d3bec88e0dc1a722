//! Pushing and fetching one branch, with the user's own credentials and hooks.

use std::time::Duration;

use crate::command::Run;
use crate::{Error, Repository, Result};

const NETWORK_LIMIT: Duration = Duration::from_secs(10 * 60);

impl Repository {
    /// Where git would push `branch`.
    async fn remote_for(&self, branch: &str) -> Result<String> {
        let keys =
            [format!("branch.{branch}.pushRemote"), "remote.pushDefault".into(), format!("branch.{branch}.remote")];
        let chosen = self.read(move |repository| {
            let (config, remotes) = (repository.config()?, repository.remotes()?);
            let remotes: Vec<_> = remotes.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
            let mut named = keys.iter().flat_map(|key| config.get_string(key)).chain(["origin".to_owned()]);
            Ok(named.find(|name| remotes.contains(name)).or(remotes.into_iter().next()))
        });
        chosen
            .await?
            .ok_or_else(|| Error::Refused("The repository has no remote. Add one with `git remote add`.".into()))
    }

    /// It never forces.
    pub async fn push(&self, branch: &str) -> Result<()> {
        let push =
            self.git_as_typed().args(["push", "--quiet", "--set-upstream", "--", &self.remote_for(branch).await?]);
        push.arg(format!("refs/heads/{branch}:refs/heads/{branch}")).supervised().timeout(NETWORK_LIMIT).run().await
    }

    /// Fetches a pull request's head into `branch`, which is made, or moved forward if it has nothing of its own.
    pub async fn fetch_pull(&self, number: u64, branch: &str) -> Result<()> {
        let (remote, fetched) = (self.remote_for(branch).await?, format!("refs/coppice/pulls/{number}"));
        let fetch = self.git(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", &remote]);
        fetch.arg(format!("+refs/pull/{number}/head:{fetched}")).supervised().timeout(NETWORK_LIMIT).run().await?;
        let commit = self.base(Some(fetched.clone())).await?.commit;
        match self.tip(branch).await? {
            None => self.create_branch(branch, &commit).await?,
            Some(tip) if self.contains(&commit, &tip).await? && self.holders_of(branch).await?.is_empty() => {
                self.move_branch(branch, &tip, &commit, "coppice: fetch").await?;
            }
            Some(_) => {}
        }
        self.git(["update-ref", "-d", &fetched]).run().await
    }
}

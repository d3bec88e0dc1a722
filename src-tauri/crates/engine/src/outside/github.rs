//! Pull requests and issues, through the user's own `gh`. It runs in their checkout, never in a worktree.

use std::path::Path;
use std::time::Duration;

use coppice_api::github::*;
use coppice_api::{ApiError, ApiResult, Code, Handle};
use coppice_process::ProcessError;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::sessions::messages::quoted;
use crate::worktrees::Pushed;
use crate::{Call, Engine};

const PATIENCE: Duration = Duration::from_secs(60);
/// How `gh` exits when nobody is signed in.
const SIGNED_OUT: i32 = 4;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Found {
    number: u64,
    title: String,
    body: String,
    url: String,
    state: String,
    is_draft: bool,
    is_cross_repository: bool,
    head_ref_name: String,
    base_ref_name: String,
    status_check_rollup: Option<Vec<FoundCheck>>,
}

/// A check run, or the older kind of status, whose fields have other names.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FoundCheck {
    #[serde(alias = "context")]
    name: String,
    #[serde(alias = "state")]
    conclusion: Option<String>,
    #[serde(alias = "targetUrl")]
    details_url: Option<String>,
}

impl From<Found> for Pull {
    fn from(Found { number, title, url, state, is_draft, status_check_rollup, .. }: Found) -> Self {
        let check = |FoundCheck { name, conclusion, details_url }| {
            let state = match conclusion.as_deref().unwrap_or_default() {
                "" | "PENDING" | "EXPECTED" => PullCheckState::Pending,
                "SUCCESS" => PullCheckState::Passed,
                "SKIPPED" | "NEUTRAL" => PullCheckState::Skipped,
                _ => PullCheckState::Failed,
            };
            PullCheck { name, state, url: details_url.filter(|url| !url.is_empty()) }
        };
        let state = match state.as_str() {
            "MERGED" => PullState::Merged,
            "CLOSED" => PullState::Closed,
            _ if is_draft => PullState::Draft,
            _ => PullState::Open,
        };
        Self { number, title, url, state, checks: status_check_rollup.into_iter().flatten().map(check).collect() }
    }
}

impl Engine {
    async fn gh(&self, root: &Path, args: &[&str], input: &str) -> ApiResult<Vec<u8>> {
        let gh = self.runner_for(root).command("gh").args(args).cwd(root).envs([
            ("GH_PROMPT_DISABLED", "1"),
            ("NO_COLOR", "1"),
            ("CLICOLOR_FORCE", "0"),
        ]);
        let (message, next_step) = match Box::pin(gh.stdin(input).supervised().timeout(PATIENCE).output()).await {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) if output.status.code() == Some(SIGNED_OUT) => {
                ("gh is not signed in.".to_owned(), "Run `gh auth login`.")
            }
            Ok(output) => {
                (String::from_utf8_lossy(&output.stderr).trim().to_owned(), "Mend what gh reports, and try again.")
            }
            Err(ProcessError::NotFound { .. }) => {
                ("GitHub's `gh` command is not installed.".to_owned(), "Install it, and run `gh auth login`.")
            }
            Err(error) => (error.to_string(), "Check the network, and try again."),
        };
        Err(ApiError::new(Code::GithubFailed, message).next_step(next_step))
    }

    async fn gh_json<T: DeserializeOwned>(&self, root: &Path, args: &[&str], fields: &str) -> ApiResult<T> {
        serde_json::from_slice(&self.gh(root, &[args, &["--json", fields]].concat(), "").await?).map_err(|cause| {
            ApiError::new(Code::GithubFailed, format!("gh gave an answer that cannot be read: {cause}"))
                .next_step("Update gh.")
        })
    }

    /// Someone's fork may have a branch of the same name, so one in the repository itself comes first.
    async fn pull_of(&self, root: &Path, branch: &str) -> ApiResult<Option<Pull>> {
        let fields = "number,title,url,state,isDraft,isCrossRepository,statusCheckRollup";
        let found: Vec<Found> = self
            .gh_json(root, &["pr", "list", &format!("--head={branch}"), "--state=all", "--limit=10"], fields)
            .await?;
        Ok(found.into_iter().min_by_key(|pull| (pull.is_cross_repository, pull.state != "OPEN")).map(Pull::from))
    }
}

impl Handle<GithubPull> for Call {
    async fn handle(&self, GithubPull { id }: GithubPull) -> ApiResult<PullFound> {
        let worktree = self.engine.stored_worktree(&id).await?.record;
        Ok(PullFound { pull: self.engine.pull_of(&worktree.repo_root, &worktree.branch).await? })
    }
}

impl Handle<GithubPublish> for Call {
    async fn handle(&self, GithubPublish { id, title, body, draft }: GithubPublish) -> ApiResult<Pull> {
        let engine = &self.engine;
        // Asked first, so that nothing is committed or pushed when gh cannot finish the job.
        let earlier = self.handle(GithubPull { id: id.clone() }).await?.pull;
        let Pushed { root, branch, base, title, subjects } = Box::pin(engine.push_worktree(&id, title)).await?;
        if !earlier.is_some_and(|pull| matches!(pull.state, PullState::Open | PullState::Draft)) {
            let options = [format!("--head={branch}"), format!("--base={base}"), format!("--title={title}")];
            let mut args = vec!["pr", "create", "--body-file=-"];
            args.extend(options.iter().map(String::as_str).chain((draft == Some(true)).then_some("--draft")));
            let body = body.unwrap_or_else(|| subjects.iter().map(|subject| format!("- {subject}\n")).collect());
            engine.gh(&root, &args, &body).await?;
        }
        engine.pull_of(&root, &branch).await?.ok_or_else(|| {
            ApiError::new(
                Code::GithubFailed,
                format!("{branch} is pushed, and GitHub does not list its pull request yet."),
            )
            .next_step("Look again in a moment.")
        })
    }
}

impl Handle<GithubList> for Call {
    async fn handle(&self, GithubList { cwd }: GithubList) -> ApiResult<Topics> {
        let root = self.engine.locate(&cwd).await?.root;
        let list =
            async |kind| self.engine.gh_json::<Vec<Topic>>(&root, &[kind, "list", "--limit=100"], "number,title").await;
        let (issues, pulls) = tokio::join!(list("issue"), list("pr"));
        // A repository may have its issues switched off.
        Ok(Topics { pulls: pulls?, issues: issues.unwrap_or_default() })
    }
}

impl Handle<GithubPrepare> for Call {
    async fn handle(&self, GithubPrepare { cwd, number }: GithubPrepare) -> ApiResult<Prepared> {
        let (engine, place, digits) = (&self.engine, self.engine.locate(&cwd).await?, number.to_string());
        // To GitHub a pull request is also an issue.
        let Found { title, body, url, .. } =
            engine.gh_json(&place.root, &["issue", "view", &digits], "title,body,url").await?;
        let described = quoted(format!("{title}\n\n{body}").trim_end());
        if !url.ends_with(&format!("/pull/{number}")) {
            let message = format!("Resolve this issue, {url}:\n\n{described}");
            return Ok(Prepared { title, message, branch: None, base_ref: None });
        }
        let pull: Found =
            engine.gh_json(&place.root, &["pr", "view", &digits], "headRefName,baseRefName,isCrossRepository").await?;
        let branch = if pull.is_cross_repository { format!("pull-{number}") } else { pull.head_ref_name };
        let repository = engine.repository_at(&place)?;
        repository.fetch_pull(number, &branch).await?;
        let base_ref = match repository.tip(&pull.base_ref_name).await? {
            Some(_) => Some(pull.base_ref_name),
            None => repository.remote_branch(&pull.base_ref_name).await?,
        };
        let message = format!("Carry on with this pull request, {url}, whose branch is checked out:\n\n{described}");
        Ok(Prepared { title, message, branch: Some(branch), base_ref })
    }
}

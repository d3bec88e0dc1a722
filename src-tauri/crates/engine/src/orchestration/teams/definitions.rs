//! Team definitions: the project's, the user's and the built-in ones, in that order of precedence.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use coppice_api::teams::*;
use coppice_api::{ApiError, ApiResult, Code, Handle};
use serde::Deserialize;
use serde_spanned::Spanned;

use crate::config::{Config, mistake_in, read_settings, some_in_any_case};
use crate::projects::digest;
use crate::sessions::messages::check_text;
use crate::{Call, Engine};

const BUILT_IN: [(&str, &str); 2] = [
    ("build", include_str!("../../../../../../examples/teams/build.toml")),
    ("research", include_str!("../../../../../../examples/teams/research.toml")),
];
const PROJECT_FOLDER: &str = ".coppice/teams";
const RESERVED_NAMES: [&str; 2] = ["user", "coordinator"];
const LONGEST_NAME: usize = 40;
const COLORS: [MemberColor; 8] = {
    use MemberColor::*;
    [Purple, Blue, Teal, Orange, Green, Pink, Yellow, Red]
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TeamFile {
    description: Option<String>,
    lead: Option<Spanned<String>>,
    members: Vec<MemberEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MemberEntry {
    name: Spanned<String>,
    agent: Option<Spanned<String>>,
    role: Option<Spanned<String>>,
    model: Option<String>,
    prompt: Option<String>,
    #[serde(default, alias = "colour", deserialize_with = "some_in_any_case")]
    color: Option<MemberColor>,
    enabled: Option<bool>,
}

pub(super) struct Source {
    pub name: String,
    pub scope: TeamScope,
    path: Option<PathBuf>,
    text: ApiResult<String>,
    untrusted: bool,
}

pub(super) struct Roster {
    description: Option<String>,
    /// Each with its prompt.
    pub members: Vec<(Member, String)>,
}

pub(in crate::orchestration) fn same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

fn is_plain(name: &str) -> bool {
    let plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    (1..=LONGEST_NAME).contains(&name.chars().count()) && name.chars().all(plain)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
    files.sort();
    files
}

fn project_digest(root: &Path, file: &Path, text: &str) -> (PathBuf, String) {
    let relative = file.strip_prefix(root).unwrap_or(file);
    (relative.to_owned(), digest(relative, text.as_bytes()))
}

/// The project's definitions that can be read, relative to it, each with the digest that trust is given to.
pub(crate) fn project_teams(root: &Path) -> Vec<(PathBuf, String)> {
    let files = files_in(&root.join(PROJECT_FOLDER));
    files.iter().filter_map(|file| Some(project_digest(root, file, &read_settings(file).ok()?))).collect()
}

impl Source {
    fn read(file: PathBuf, scope: TeamScope) -> Self {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, scope, text: read_settings(&file), path: Some(file), untrusted: false }
    }

    fn shown_path(&self) -> PathBuf {
        self.path.clone().unwrap_or_else(|| format!("the built-in team {}", self.name).into())
    }

    fn mistake(&self, text: &str, at: Range<usize>, cause: impl Display) -> ApiError {
        let line = text[..text.floor_char_boundary(at.start)].matches('\n').count() + 1;
        mistake_in(&self.shown_path(), format!("line {line}: {cause}")).data("line", line)
    }

    pub fn ensure_trusted(&self) -> ApiResult<()> {
        if self.untrusted {
            return Err(ApiError::new(
                Code::Untrusted,
                format!("{} is new or has changed.", self.shown_path().display()),
            )
            .next_step("Read it and trust the project, with `coppice trust`."));
        }
        Ok(())
    }

    pub fn roster(&self, engine: &Engine, config: &Config) -> ApiResult<Roster> {
        // A multi-line string keeps the file's line endings.
        let text = &self.text.clone()?.replace("\r\n", "\n");
        let TeamFile { description, lead, members: entries } = toml_edit::de::from_str(text)
            .map_err(|cause| self.mistake(text, cause.span().unwrap_or_default(), cause.message()))?;
        let (mut members, mut names) = (Vec::new(), HashSet::new());
        for entry in entries {
            let name = entry.name.get_ref().to_lowercase();
            let wrong = match name {
                _ if !is_plain(&name) => format!("is not up to {LONGEST_NAME} letters, digits, dashes and underscores"),
                _ if RESERVED_NAMES.contains(&name.as_str()) => "is reserved".to_owned(),
                _ if !names.insert(name) => "is used twice".to_owned(),
                _ if entry.enabled == Some(false) => continue,
                _ => {
                    let color = COLORS[members.len() % COLORS.len()];
                    let resolved = resolve(entry, color, engine, config);
                    members.push(resolved.map_err(|(at, cause)| self.mistake(text, at, cause))?);
                    continue;
                }
            };
            return Err(self.mistake(text, entry.name.span(), format!("the name {:?} {wrong}", entry.name.get_ref())));
        }
        let is_lead = |name: &str| lead.as_ref().is_none_or(|lead| same_name(lead.get_ref(), name));
        let Some((leader, _)) = members.iter_mut().find(|(member, _)| is_lead(&member.name)) else {
            return Err(match lead {
                Some(lead) => self.mistake(
                    text,
                    lead.span(),
                    format!("the lead {:?} is no member that is switched on", lead.get_ref()),
                ),
                None => self.mistake(text, 0..0, "no member is switched on"),
            });
        };
        leader.agent_type = MemberType::Leader;
        Ok(Roster { description, members })
    }

    fn describe(self, engine: &Engine, config: &Config) -> Definition {
        let (description, members, problem) = match self.roster(engine, config) {
            Ok(roster) => (roster.description, roster.members.into_iter().map(|(member, _)| member).collect(), None),
            Err(error) => (None, Vec::new(), Some(error.into())),
        };
        let Self { name, scope, path, untrusted, .. } = self;
        Definition { name, description, scope, path, members, untrusted, problem }
    }
}

fn resolve(
    entry: MemberEntry,
    color: MemberColor,
    engine: &Engine,
    config: &Config,
) -> Result<(Member, String), (Range<usize>, String)> {
    let (at, agent, role) = match (&entry.agent, &entry.role) {
        (Some(agent), None) => (agent.span(), agent.get_ref(), None),
        (None, Some(named)) => {
            let role = config.roles.iter().find(|(name, _)| same_name(name, named.get_ref())).map(|(_, role)| role);
            let role = role.ok_or_else(|| (named.span(), format!("config.toml has no [roles.{}]", named.get_ref())))?;
            (named.span(), &role.agent, Some(role))
        }
        _ => return Err((entry.name.span(), format!("{:?} needs one of `agent` and `role`", entry.name.get_ref()))),
    };
    let agent = engine
        .agent_definition(agent.trim())
        .map_err(|error| (at, format!("{}. {}", error.message, error.next_steps().collect::<Vec<_>>().join(" "))))?;
    let prompts = role.and_then(|role| role.prompt.as_deref()).into_iter().chain(entry.prompt.as_deref());
    let prompt = prompts.map(str::trim).filter(|prompt| !prompt.is_empty()).collect::<Vec<_>>().join("\n\n");
    if !prompt.is_empty() {
        check_text("prompt", &prompt).map_err(|error| (entry.name.span(), error.message))?;
    }
    let member = Member {
        agent_type: MemberType::GeneralPurpose,
        status: MemberStatus::Pending,
        session_key: None,
        pending_injected_message_ids: Vec::new(),
        agent: agent.id,
        model: entry.model.or_else(|| role?.model.clone()),
        color: entry.color.unwrap_or(color),
        turns: 0,
        problem: None,
        name: entry.name.into_inner(),
    };
    Ok((member, prompt))
}

impl Engine {
    fn teams_folder(&self) -> PathBuf {
        self.home.join("teams")
    }

    async fn team_sources(&self, cwd: Option<&Path>) -> ApiResult<Vec<Source>> {
        let built_in = BUILT_IN.map(|(name, text)| Source {
            name: name.to_owned(),
            scope: TeamScope::User,
            path: None,
            text: Ok(text.to_owned()),
            untrusted: false,
        });
        let mut sources = Vec::from(built_in);
        sources.extend(files_in(&self.teams_folder()).into_iter().map(|file| Source::read(file, TeamScope::User)));
        if let Some(cwd) = cwd {
            let root = self.locate(cwd).await?.root;
            let (folder, known) = (root.join(PROJECT_FOLDER), root.clone());
            let trusted = self.store.read(move |db| Ok(db.trusted_digests(&known)?)).await?;
            // In the folder that holds the data directory, those files are the user's own.
            for file in files_in(&folder).into_iter().filter(|_| folder != self.teams_folder()) {
                let source = Source::read(file.clone(), TeamScope::Project);
                let digest = source.text.as_ref().map(|text| project_digest(&root, &file, text).1);
                sources.push(Source { untrusted: digest.is_ok_and(|digest| !trusted.contains(&digest)), ..source });
            }
        }
        let by_name: BTreeMap<_, _> = sources.into_iter().map(|source| (source.name.to_lowercase(), source)).collect();
        Ok(by_name.into_values().collect())
    }

    pub(super) async fn team_source(&self, name: &str, cwd: Option<&Path>) -> ApiResult<Source> {
        let sources = self.team_sources(cwd).await?;
        let known = sources.iter().map(|source| source.name.as_str()).collect::<Vec<_>>().join(", ");
        sources.into_iter().find(|source| same_name(&source.name, name)).ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("No team is defined as {name:?}."))
                .next_step(format!("Choose one of {known}, or define it in {}.", self.teams_folder().display()))
        })
    }
}

impl Handle<TeamsDefinitions> for Call {
    async fn handle(&self, TeamsDefinitions { cwd }: TeamsDefinitions) -> ApiResult<Definitions> {
        let (engine, config) = (&self.engine, self.engine.config()?);
        let sources = engine.team_sources(cwd.as_deref()).await?;
        Ok(Definitions { definitions: sources.into_iter().map(|source| source.describe(engine, &config)).collect() })
    }
}

impl Handle<TeamsCopy> for Call {
    async fn handle(&self, TeamsCopy { name, to, cwd }: TeamsCopy) -> ApiResult<Definition> {
        let (engine, config) = (&self.engine, self.engine.config()?);
        let source = engine.team_source(&name, cwd.as_deref()).await?;
        // A copy would be the user's own, and so need no trust.
        source.ensure_trusted()?;
        let (text, to) = (source.text?, to.unwrap_or(source.name));
        if !is_plain(&to) {
            return Err(ApiError::new(Code::InvalidParams, format!("{to:?} cannot name a team."))
                .next_step(format!("Use up to {LONGEST_NAME} letters, digits, dashes and underscores.")));
        }
        let file = engine.teams_folder().join(format!("{to}.toml"));
        let write = || {
            std::fs::create_dir_all(engine.teams_folder())?;
            std::io::Write::write_all(&mut std::fs::File::create_new(&file)?, text.as_bytes())
        };
        write().map_err(|cause| {
            ApiError::new(Code::InvalidState, format!("{} cannot be made: {cause}", file.display()))
                .next_step("Edit the one that is there, or give the copy another name.")
        })?;
        Ok(Source::read(file, TeamScope::User).describe(engine, &config))
    }
}

//! Tells from the process table what is in front in a terminal, and whether it is an agent.

use std::path::Path;
use std::sync::Arc;

use coppice_agents::{Definition, builtin};
use coppice_api::{ApiError, ApiResult, TerminalId};
use coppice_process::{JobMember, Pty};

use super::Open;
use crate::Engine;

const INTERPRETERS: [&str; 12] =
    ["node", "nodejs", "bun", "deno", "python", "ruby", "sh", "bash", "dash", "zsh", "ksh", "fish"];
const EXTENSIONS: [&str; 8] = [".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh", ".exe"];
/// After these comes code, not a script's name.
const INLINE_FLAGS: [&str; 6] = ["-c", "-ic", "-lc", "-p", "--eval", "--print"];

pub(super) struct Front {
    pub title: String,
    /// Its id and its process.
    pub agent: Option<(String, JobMember)>,
    /// It is the terminal's first process, as a shell is between commands.
    pub is_prompt: bool,
}

fn file_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

/// A command line from its program on, which for an interpreter is the script. Empty when there is no script.
fn past_interpreter(words: &[String]) -> &[String] {
    let Some((first, args)) = words.split_first() else { return words };
    if !INTERPRETERS.contains(&file_name(first).trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')) {
        return words;
    }
    let (flags, script) = args.split_at(args.iter().take_while(|word| word.starts_with('-')).count());
    if flags.iter().any(|flag| INLINE_FLAGS.contains(&flag.as_str())) { &[] } else { script }
}

/// Never an argument, which could be a secret.
pub(super) fn program_name(words: &[String]) -> &str {
    // Some programs write a whole sentence over their command line.
    words.first().and_then(|first| file_name(first).split_whitespace().next()).unwrap_or_default()
}

fn is_agent(definition: &Definition, words: &[String]) -> bool {
    let Some((program, args)) = past_interpreter(words).split_first() else { return false };
    if definition.package.as_ref().is_some_and(|package| program.contains(&format!("node_modules/{package}/"))) {
        return true;
    }
    let own_words = past_interpreter(&definition.command);
    let Some((own_program, own_args)) = own_words.split_first() else { return false };
    if own_words.len() < definition.command.len() {
        // Scripts share names such as `index.js`, so the folders that were typed must agree too.
        return Path::new(own_program).ends_with(program.trim_start_matches("./"));
    }
    if file_name(program) != file_name(own_program) {
        return false;
    }
    // `ssh host agent` and `docker run image` are that agent only with those words: alone they give a shell.
    let names_something = |word: &&String| !word.starts_with('-') && *word != "acp";
    let is_the_agent_itself =
        file_name(own_program) == definition.id && own_args.first().filter(names_something).is_none();
    is_the_agent_itself || own_args.iter().filter(names_something).all(|word| args.contains(word))
}

impl Engine {
    /// Gives `None` when the foreground job has just ended.
    pub(super) async fn probe(&self, pty: Arc<Pty>) -> ApiResult<Option<Front>> {
        let job = tokio::task::spawn_blocking(move || pty.foreground_job()).await.map_err(ApiError::runtime)?;
        let job = job.map_err(|cause| ApiError::runtime(format!("The process table could not be read: {cause}")))?;
        let Some(leader) = job.first() else { return Ok(None) };
        // A built-in agent stays known by its own program when the settings replace its command, or have a mistake.
        let mut definitions = self.agent_definitions().unwrap_or_default().into_iter().chain(builtin());
        let agent = definitions.find_map(|definition| {
            let process = job.iter().find(|member| member.has_keyboard && is_agent(&definition, &member.words))?;
            Some((definition, process.clone()))
        });
        let title = agent.as_ref().map_or(program_name(&leader.words), |(definition, _)| &definition.name).to_owned();
        let is_prompt = agent.is_none() && leader.leads_session && leader.words.len() == 1;
        Ok(Some(Front { title, agent: agent.map(|(definition, process)| (definition.id, process)), is_prompt }))
    }

    /// The id of the agent that is the terminal's foreground job at this moment.
    pub(crate) async fn agent_in_terminal(&self, handle: &TerminalId) -> ApiResult<Option<String>> {
        let Some(pty) = self.terminal(handle).ok().and_then(|open| open.pty()) else { return Ok(None) };
        Ok(self.probe(pty).await?.and_then(|front| front.agent).map(|(id, _)| id))
    }

    /// Brings the terminal's record up to date.
    pub(super) async fn look_in_front(&self, open: &Open) {
        let Some(pty) = open.pty() else { return };
        match self.probe(pty).await {
            Ok(Some(Front { title, agent, is_prompt })) => self.update_terminal(open, |terminal| {
                if !open.ending.is_cancelled() {
                    (terminal.title, terminal.agent_id) = (title, agent.map(|(id, _)| id));
                    terminal.busy = !(open.is_shell && is_prompt);
                }
            }),
            Ok(None) => {}
            Err(error) => tracing::warn!(%error, "a terminal's foreground job is unknown"),
        }
    }
}

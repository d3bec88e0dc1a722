//! A project's `.coppice/config.toml`, read from the user's own checkout and never from a worktree.

use std::collections::BTreeMap;
use std::path::Path;

use coppice_api::ApiResult;
use serde::Deserialize;

use crate::Engine;
use crate::config::parse_settings;

const PATH: &str = ".coppice/config.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Commands {
    pub setup: Option<String>,
    pub check: Option<String>,
    pub run: Option<String>,
    pub teardown: Option<String>,
    /// The user has trusted exactly these commands.
    #[serde(skip)]
    pub trusted: bool,
}

impl Commands {
    fn read(root: &Path) -> ApiResult<Self> {
        let mut commands: Self = parse_settings(&root.join(PATH))?;
        for command in [&mut commands.setup, &mut commands.check, &mut commands.run, &mut commands.teardown] {
            // A multi-line string keeps the file's line endings, and a shell takes a CR for part of a word.
            *command =
                command.take().map(|text| text.replace("\r\n", "\n").trim().to_owned()).filter(|text| !text.is_empty());
        }
        Ok(commands)
    }

    pub(super) fn by_name(&self) -> BTreeMap<String, String> {
        [("setup", &self.setup), ("check", &self.check), ("run", &self.run), ("teardown", &self.teardown)]
            .into_iter()
            .filter_map(|(name, command)| Some((name.to_owned(), command.clone()?)))
            .collect()
    }

    pub(super) fn digest(&self) -> String {
        super::digest(Path::new(PATH), serde_json::json!(self.by_name()).to_string().as_bytes())
    }
}

impl Engine {
    pub(crate) async fn project_commands(&self, root: &Path) -> ApiResult<Commands> {
        // In the folder that holds the data directory, that path is the user's own settings.
        let commands = if root.join(PATH) == self.config_path() { Commands::default() } else { Commands::read(root)? };
        let (root, digest) = (root.to_owned(), commands.digest());
        let trusted = self.store.read(move |db| Ok(db.trusted_digests(&root)?.contains(&digest))).await?;
        Ok(Commands { trusted, ..commands })
    }
}

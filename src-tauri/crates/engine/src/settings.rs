//! Showing and editing `config.toml` through the API.

use std::io::Write;
use std::path::Path;

use coppice_api::engine::{Settings, SettingsGet, SettingsSet};
use coppice_api::{ApiError, ApiResult, Code, Handle};
use toml_edit::{DocumentMut, Item, Value};

use crate::config::{Config, MAX_FILE_BYTES, mistake_in, read_settings};
use crate::{Call, Engine, lock};

impl Engine {
    fn settings(&self) -> Settings {
        let problem = self.agent_definitions().err().map(Into::into);
        let Config { permission_mode, idle_seconds, notifications, editor, .. } = self.config().unwrap_or_default();
        let (path, text) = (self.config_path(), read_settings(&self.config_path()).unwrap_or_default());
        Settings { path, permission_mode, idle_seconds, notifications, editor, text, problem }
    }

    fn check_settings(&self, text: &str) -> ApiResult<()> {
        let path = self.config_path();
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(mistake_in(&path, "it would be larger than 1 MiB"));
        }
        self.definitions_in(toml_edit::de::from_str(text).map_err(|cause| mistake_in(&path, cause))?).map(drop)
    }
}

impl Handle<SettingsGet> for Call {
    async fn handle(&self, _: SettingsGet) -> ApiResult<Settings> {
        let _saved = lock(&self.engine.settings_edit);
        Ok(self.engine.settings())
    }
}

impl Handle<SettingsSet> for Call {
    async fn handle(&self, params: SettingsSet) -> ApiResult<Settings> {
        let _editing = lock(&self.engine.settings_edit);
        let path = self.engine.config_path();
        let present = read_settings(&path)?;
        if params.previous_text.is_some_and(|previous| previous != present) {
            return Err(ApiError::new(Code::InvalidState, "The settings file has changed since it was read.")
                .next_step("Copy your edits, and open it again."));
        }
        params.text.as_deref().map(|text| self.engine.check_settings(text)).transpose()?;
        let mut document: DocumentMut =
            params.text.unwrap_or(present).parse().map_err(|cause| mistake_in(&path, cause))?;
        let editor = params.editor.as_deref().map(str::trim);
        let changes: [(_, Option<Value>); 4] = [
            ("editor", editor.map(Into::into)),
            ("permission_mode", params.permission_mode.map(|mode| mode.to_string().into())),
            ("idle_seconds", params.idle_seconds.map(|seconds| i64::from(seconds).into())),
            ("notifications", params.notifications.map(Into::into)),
        ];
        for (key, value) in changes {
            let Some(mut value) = value else { continue };
            if let Some(old) = document.get(key).and_then(Item::as_value) {
                *value.decor_mut() = old.decor().clone();
            }
            document[key] = value.into();
        }
        if editor == Some("") {
            document.remove("editor");
        }
        replace_file(&path, &document.to_string()).map_err(|cause| mistake_in(&path, cause))?;
        Ok(self.engine.settings())
    }
}

fn replace_file(path: &Path, text: &str) -> std::io::Result<()> {
    // People link this file into their dotfiles, and the link must survive.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}

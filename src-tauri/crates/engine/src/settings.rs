//! Showing and editing `config.toml` through the API.

use std::io::Write;
use std::path::Path;

use coppice_api::engine::{Settings, SettingsGet, SettingsSet};
use coppice_api::{ApiResult, Handle};
use toml_edit::{DocumentMut, Item, Value};

use crate::config::{Config, mistake_in, read_settings};
use crate::{Call, Engine, lock};

impl Engine {
    fn settings(&self) -> Settings {
        let problem = self.agent_definitions().err().map(Into::into);
        let Config { permission_mode, idle_seconds, notifications, .. } = self.config().unwrap_or_default();
        Settings { path: self.config_path(), permission_mode, idle_seconds, notifications, problem }
    }
}

impl Handle<SettingsGet> for Call {
    async fn handle(&self, _: SettingsGet) -> ApiResult<Settings> {
        Ok(self.engine.settings())
    }
}

impl Handle<SettingsSet> for Call {
    async fn handle(&self, params: SettingsSet) -> ApiResult<Settings> {
        let _editing = lock(&self.engine.settings_edit);
        let path = self.engine.config_path();
        let mut document: DocumentMut = read_settings(&path)?.parse().map_err(|cause| mistake_in(&path, cause))?;
        let changes: [(_, Option<Value>); 3] = [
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

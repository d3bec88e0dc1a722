//! Files that the user opens, names in a message, or attaches to one.

use std::cmp::Reverse;
use std::path::Path;

use coppice_api::outside::{Completions, FileAdded, FilesAdd, FilesComplete, FilesOpen, Opener};
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle};
use coppice_git::{blocking, folders};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use sha2::{Digest, Sha256};

use crate::Call;
use crate::drafts::decode_upload;
use crate::sessions::settled_session;

const MOST_COMPLETIONS: usize = 20;
const EDITORS: [&str; 8] = ["code", "cursor", "zed", "codium", "subl", "idea", "kate", "gnome-text-editor"];
const FILE_MANAGER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

impl Handle<FilesOpen> for Call {
    async fn handle(&self, FilesOpen { session_key, path, with }: FilesOpen) -> ApiResult<Empty> {
        let engine = &self.engine;
        let session = engine.store.read(move |db| settled_session(db, &session_key)).await?;
        let top = engine.site_of(&session).await?.top().to_owned();
        let path = path.unwrap_or_default();
        let mut target =
            top.join(&path).canonicalize().ok().filter(|real| real.starts_with(&top)).ok_or_else(|| {
                ApiError::new(Code::NotFound, format!("{} is not in {}.", path.display(), top.display()))
                    .next_step("Open the folder instead.")
            })?;
        let (candidates, lack, mend) = match (with, engine.config()?.editor) {
            (Opener::Editor, Some(editor)) => (vec![editor], "The editor of your settings", "Mend it in Settings."),
            (Opener::Editor, None) => (EDITORS.map(str::to_owned).into(), "An editor", "Name yours in Settings."),
            (Opener::FileManager, _) => {
                // The desktop might run a file that it is asked to open.
                let _ = target.is_dir() || target.pop();
                (vec![FILE_MANAGER.to_owned()], "The file manager", "Install xdg-utils.")
            }
        };
        // Each candidate is the user's own shell line, and the path is only ever an argument. The program outlives Coppice.
        let script = r#"for line; do eval "set -- $line"; command -v "$1" >/dev/null || continue
                        "$@" "$TARGET" </dev/null >/dev/null 2>&1 & exit 0; done; exit 1"#;
        let open = engine.runner_for(&session.project_root).command("sh").args(["-c", script, "sh"]).args(candidates);
        match open.env("TARGET", target).cwd("/").output().await {
            Ok(output) if output.status.success() => Ok(Empty {}),
            _ => Err(ApiError::new(Code::NotFound, format!("{lack} was not found.")).next_step(mend)),
        }
    }
}

impl Handle<FilesComplete> for Call {
    async fn handle(&self, FilesComplete { cwd, query }: FilesComplete) -> ApiResult<Completions> {
        let files = self.engine.site_at(&cwd).await?.recorder.files_under(&cwd).await?;
        let ranked = blocking(move || {
            let query = &query[..query.floor_char_boundary(200)];
            let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
            let mut found = pattern.match_list(
                files.iter().filter_map(|file| file.to_str()),
                &mut Matcher::new(Config::DEFAULT.match_paths()),
            );
            found.sort_by_key(|(path, score)| (Reverse(*score), path.len()));
            Ok(Completions { paths: found.iter().take(MOST_COMPLETIONS).map(|(path, _)| (*path).to_owned()).collect() })
        });
        Ok(ranked.await?)
    }
}

impl Handle<FilesAdd> for Call {
    async fn handle(&self, FilesAdd { name, data }: FilesAdd) -> ApiResult<FileAdded> {
        let (bytes, home) = (decode_upload("file", &data)?, self.engine.home.clone());
        let stored = blocking(move || {
            let folder =
                folders::make_inside(&home, format!("attachments/{}", hex::encode(&Sha256::digest(&bytes)[..8])))?;
            let path = folder.join(Path::new(&name).file_name().unwrap_or("file".as_ref()));
            std::fs::write(&path, bytes)?;
            Ok(FileAdded { path })
        });
        Ok(stored.await?)
    }
}

//! Where the page comes from: the program itself, and nowhere else.

use tauri::{Context, Runtime, Url};

pub fn context<R: Runtime>() -> Context<R> {
    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = on_disk::if_asked(context);
    context
}

/// Tauri serves the page from `tauri://localhost`, or on Windows from `http://tauri.localhost`.
pub fn is_own(url: &Url) -> bool {
    let origin = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    // Any other path would load the page afresh, and lose what it holds.
    (url.scheme(), url.host_str()) == origin && matches!(url.path(), "" | "/" | "/index.html")
}

/// A debug build serves the folder that `COPPICE_UI_DIR` names, so that an edit to the page needs no Rust build.
#[cfg(debug_assertions)]
mod on_disk {
    use std::borrow::Cow;
    use std::path::PathBuf;

    use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
    use tauri::{Assets, Context, Runtime};

    struct Folder(PathBuf);

    pub fn if_asked<R: Runtime>(mut context: Context<R>) -> Context<R> {
        if let Some(folder) = std::env::var_os("COPPICE_UI_DIR") {
            context.set_assets(Box::new(Folder(folder.into())));
        }
        context
    }

    impl<R: Runtime> Assets<R> for Folder {
        fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
            std::fs::read(self.0.join(key.as_ref().trim_start_matches('/'))).ok().map(Cow::Owned)
        }

        fn iter(&self) -> Box<AssetsIter<'_>> {
            Box::new(std::iter::empty())
        }

        fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
            Box::new(std::iter::empty())
        }
    }
}

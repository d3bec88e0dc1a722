use std::path::Path;

use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

const DAYS_KEPT: usize = 7;

/// Logs to a file a day in `logs/`, at the level in `COPPICE_LOG`. An engine runs without a log if it must.
pub fn init_logging(home: &Path) {
    let folder = home.join("logs");
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("coppice")
        .filename_suffix("log")
        .max_log_files(DAYS_KEPT);
    let Some(files) = crate::home::create_private(&folder).ok().and_then(|()| files.build(folder).ok()) else { return };
    let level = std::env::var("COPPICE_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::INFO);
    if tracing_subscriber::fmt().with_writer(files).with_max_level(level).try_init().is_ok() {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            tracing::error!(%panic);
            report(panic);
        }));
    }
}

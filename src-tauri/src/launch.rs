//! The desktop program, from its arguments to its exit.

use std::process::ExitCode;

use coppice_api::{ApiError, ApiResult, Code, wire};
use coppice_engine::{Environment, Options};
use tauri::async_runtime::{block_on, spawn};
use tauri::{AppHandle, Manager, RunEvent};
use tokio::sync::watch;

use crate::instance::{self, Instance};
use crate::link::Link;
use crate::overview::Overview;
use crate::{follow, notifications, platform, quit, tray, windows};

#[derive(clap::Parser)]
#[command(name = "coppice-desktop", version, about, after_help = "Its data is in $COPPICE_HOME, or else ~/.coppice.")]
struct Arguments {
    /// Start in the tray. On a desktop that has none, the window opens.
    #[arg(long)]
    background: bool,
    /// From `coppice open`: only the project in the current folder gets that shell's variables.
    #[arg(long, hide = true)]
    from_command: bool,
}

pub fn main() -> ExitCode {
    platform::choose_painter();
    let Err(error) = run(clap::Parser::parse()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    error.next_steps().for_each(|step| eprintln!("  {step}"));
    ExitCode::FAILURE
}

fn run(Arguments { background, from_command }: Arguments) -> ApiResult<()> {
    let home = wire::home()?;
    coppice_engine::init_logging(&home);
    let Instance::First(_lock) = block_on(instance::claim(&home, !background))? else { return Ok(()) };
    let stop_requested = block_on(async { platform::stop_requested() }).map_err(ApiError::runtime)?;
    if !platform::open_display() {
        return Err(ApiError::new(Code::InvalidState, "There is no display to open Coppice's window on.")
            .next_step("Coppice also works in a terminal: run `coppice --help`."));
    }

    let supervisor = coppice_process::default_supervisor().map_err(ApiError::runtime)?;
    let environment = if from_command {
        Environment::InheritedOnlyIn(std::env::current_dir().unwrap_or_default())
    } else {
        Environment::Inherited
    };
    // The engine starts on other threads while this one makes the webview.
    let link = Link::open(Options { home: home.clone(), supervisor, environment });
    let app = crate::build(tauri::Builder::default(), &home, link.clone()).map_err(ApiError::runtime)?;
    let handle = app.handle().clone();
    spawn(async move {
        tokio::select! {
            () = stop_requested => quit::now(&handle).await,
            () = link.ended() => quit::now(&handle).await,
        }
    });
    let status = app.run_return(move |app, event| match event {
        RunEvent::Ready => start(app, background),
        // The last window has closed, and the tray goes on.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        // The system can end the app without asking, as at logout.
        RunEvent::Exit => block_on(app.state::<Link>().close()),
        _ => {}
    });
    if status == 0 { Ok(()) } else { Err(ApiError::runtime("Coppice could not open its window.")) }
}

fn start(app: &AppHandle, background: bool) {
    if !background {
        show_first_window(app);
    }
    let app = app.clone();
    spawn(async move {
        let (overview, changes) = watch::channel(Overview::default());
        if let Err(cause) = tray::create(&app, changes) {
            tracing::warn!(%cause, "there is no tray");
        }
        if let Err(cause) = notifications::open_on_click(&app) {
            tracing::warn!(%cause, "a click on a notification will do nothing");
        }
        if background && !tray::is_visible(&app).await {
            show_first_window(&app);
        }
        follow::engine(app, overview).await;
    });
}

fn show_first_window(app: &AppHandle) {
    if let Err(cause) = windows::show_main(app) {
        eprintln!("{cause}");
        app.exit(1);
    }
}

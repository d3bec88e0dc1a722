//! Tells the session bus that there is a tray, so that the benchmark can close the window and leave the app running.

#[path = "../../desktop/harness/watcher.rs"]
mod watcher;

fn main() -> zbus::Result<()> {
    let _bus = zbus::block_on(watcher::serve(zbus::connection::Builder::session()?, Default::default()))?;
    println!("ready");
    loop {
        std::thread::park();
    }
}

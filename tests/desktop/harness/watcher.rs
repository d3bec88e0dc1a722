//! The service by which a desktop says that it has a tray, and with which icons register.

use tokio::sync::watch;
use zbus::message::Header;

/// The bus name of the icon that registered last.
pub type Registered = watch::Sender<Option<String>>;

struct Watcher(Registered);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, _service: &str, #[zbus(header)] header: Header<'_>) {
        self.0.send_replace(header.sender().map(ToString::to_string));
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

pub async fn serve(bus: zbus::connection::Builder<'_>, registered: Registered) -> zbus::Result<zbus::Connection> {
    bus.serve_at("/StatusNotifierWatcher", Watcher(registered))?.name("org.kde.StatusNotifierWatcher")?.build().await
}

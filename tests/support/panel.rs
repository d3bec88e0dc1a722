//! A desktop's panel, for tests and the benchmark: a tray and a notification server on the session bus.
//!
//! It prints `ready`, and then answers each line of its input with a line of JSON. `panel.mjs` drives it.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use zbus::message::Header;
use zbus::proxy::CacheProperties;
use zbus::{Connection, OwnedVariant, Proxy, Variant, block_on, connection, proxy};

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
const NOTIFICATIONS_PATH: &str = "/org/freedesktop/Notifications";

type Outcome<T> = Result<T, Box<dyn Error>>;
/// An id, properties and children.
type MenuItem = (i32, HashMap<String, OwnedVariant>, Vec<OwnedVariant>);
/// An icon's name, its pictures, a title and a description.
type Tooltip = (String, Vec<(i32, i32, Vec<u8>)>, String, String);

/// Holds the bus name of the icon that registered last.
#[derive(Clone, Default)]
struct Tray(Arc<Mutex<Option<String>>>);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Tray {
    fn register_status_notifier_item(&self, _service: &str, #[zbus(header)] header: Header<'_>) {
        *self.0.lock().unwrap() = header.sender().map(ToString::to_string);
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

#[derive(Clone, Default)]
struct Notifications(Arc<Mutex<Vec<Value>>>);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Notifications {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "body-markup"]
    }

    #[expect(clippy::too_many_arguments, reason = "the protocol has these")]
    fn notify(
        &self,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        title: &str,
        body: &str,
        _actions: Vec<String>,
        _hints: HashMap<String, OwnedVariant>,
        _timeout: i32,
    ) -> u32 {
        let mut shown = self.0.lock().unwrap();
        let id = shown.len() as u32 + 1;
        shown.push(json!({ "id": id, "title": title, "body": body }));
        id
    }
}

struct Panel {
    bus: Connection,
    tray: Tray,
    notifications: Notifications,
}

impl Panel {
    fn of_icon(&self, path: &'static str, interface: &'static str) -> Outcome<Proxy<'static>> {
        let owner = self.tray.0.lock().unwrap().clone().ok_or("no icon has registered")?;
        let proxy = proxy::Builder::new(&self.bus).destination(owner).path(path).interface(interface);
        Ok(block_on(proxy.cache_properties(CacheProperties::No).build())?)
    }

    fn answer(&self, line: &str) -> Outcome<Value> {
        let icon = || self.of_icon("/StatusNotifierItem", "org.kde.StatusNotifierItem");
        let menu = || self.of_icon("/MenuBar", "com.canonical.dbusmenu");
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["menu"] => {
                let (_, root): (u32, MenuItem) = block_on(menu()?.call("GetLayout", &(0, -1, Vec::<String>::new())))?;
                return described(root);
            }
            ["tooltip"] => return Ok(block_on(icon()?.get_property::<Tooltip>("ToolTip"))?.3.into()),
            ["notifications"] => return Ok(self.notifications.0.lock().unwrap().clone().into()),
            ["click-icon"] => block_on(icon()?.call("Activate", &(0, 0)))?,
            ["click-item", id] => {
                block_on(menu()?.call("Event", &(id.parse::<i32>()?, "clicked", Variant::I32(0), 0u32)))?
            }
            ["click-notification", id] => {
                let action = (id.parse::<u32>()?, "default");
                block_on(self.bus.emit_signal(
                    None::<&str>,
                    NOTIFICATIONS_PATH,
                    NOTIFICATIONS,
                    "ActionInvoked",
                    &action,
                ))?;
            }
            _ => return Err("unknown command".into()),
        }
        Ok(Value::Null)
    }
}

fn described((id, properties, children): MenuItem) -> Outcome<Value> {
    let label = properties.get("label").map(<&str>::try_from).transpose()?;
    let children = children.into_iter().map(|child| described(child.try_into()?)).collect::<Outcome<Vec<_>>>()?;
    Ok(json!({ "id": id, "label": label, "children": children }))
}

fn main() -> Outcome<()> {
    let (tray, notifications) = (Tray::default(), Notifications::default());
    let bus = connection::Builder::session()
        .serve_at("/StatusNotifierWatcher", tray.clone())
        .serve_at(NOTIFICATIONS_PATH, notifications.clone())
        .name("org.kde.StatusNotifierWatcher")
        .name(NOTIFICATIONS);
    let panel = Panel { bus: block_on(bus.build())?, tray, notifications };
    println!("ready");
    for line in std::io::stdin().lines() {
        match panel.answer(&line?) {
            Ok(result) => println!("{}", json!({ "result": result })),
            Err(cause) => println!("{}", json!({ "error": cause.to_string() })),
        }
    }
    Ok(())
}

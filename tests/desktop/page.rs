//! One launch of the app, seen from its page.

use std::sync::{Arc, Mutex};

use coppice_desktop::Link;
use coppice_engine::{Environment, Options};
use coppice_testkit::{Sandbox, Value, each, eventually, json, list, text};
use tauri::ipc::CallbackFn;
use tauri::test::{INVOKE_KEY, MockRuntime, get_ipc_response, mock_builder};
use tauri::webview::InvokeRequest;
use tauri::{Manager, WebviewWindow, WebviewWindowBuilder};

pub fn sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_coppice"))
}

/// Dropping it quits the app.
pub struct Page {
    pub window: WebviewWindow<MockRuntime>,
    /// Each event, with the channel that it came on.
    heard: Arc<Mutex<Vec<(u32, Value)>>>,
}

impl Page {
    pub fn launch(sandbox: &Sandbox) -> Self {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let hearing = heard.clone();
        let builder = mock_builder().channel_interceptor(move |_, channel, _, body| {
            let batch: Vec<Value> = body.clone().deserialize().unwrap();
            hearing.lock().unwrap().extend(batch.into_iter().map(|event| (channel.0, event)));
            true
        });
        let link = Link::open(Options {
            home: sandbox.home.clone(),
            supervisor: sandbox.program.clone(),
            environment: Environment::Exactly(sandbox.env.clone().into_iter().collect()),
        });
        let app = coppice_desktop::build(builder, &sandbox.home, link).unwrap();
        Self { window: WebviewWindowBuilder::new(&app, "main", Default::default()).build().unwrap(), heard }
    }

    pub fn invoke_from(&self, url: &str, command: &str, arguments: Value) -> Result<Value, Value> {
        let request = InvokeRequest {
            cmd: command.into(),
            callback: CallbackFn(0),
            error: CallbackFn(1),
            url: url.parse().unwrap(),
            body: arguments.into(),
            headers: Default::default(),
            invoke_key: INVOKE_KEY.into(),
        };
        get_ipc_response(&self.window, request).map(|body| body.deserialize().unwrap())
    }

    pub fn invoke(&self, command: &str, arguments: Value) -> Result<Value, Value> {
        self.invoke_from("tauri://localhost", command, arguments)
    }

    pub fn try_call(&self, method: &str, params: Value) -> Result<Value, Value> {
        self.invoke("call", json!({ "method": method, "params": params }))
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }

    pub fn snapshot(&self) -> Value {
        self.call("engine.snapshot", json!({}))
    }

    pub fn tabs(&self) -> Vec<String> {
        each(&self.snapshot()["tabs"], "sessionKey").into_iter().map(str::to_owned).collect()
    }

    pub fn title(&self, key: &str) -> String {
        let snapshot = self.snapshot();
        text(&list(&snapshot["sessions"]).iter().find(|session| session["key"] == key).unwrap()["title"]).to_owned()
    }

    pub fn subscribe(&self, channel: u32, after: &Value) {
        self.invoke("subscribe", json!({ "after": after, "channel": format!("__CHANNEL__:{channel}") })).unwrap();
    }

    pub fn heard_on(&self, channel: u32) -> Vec<Value> {
        self.heard.lock().unwrap().iter().filter(|(on, _)| *on == channel).map(|(_, event)| event.clone()).collect()
    }

    /// What the channel has carried, once it has caught up with the engine.
    pub fn events(&self, channel: u32) -> Vec<Value> {
        let now = &self.snapshot()["seq"];
        eventually("the page has caught up", || self.heard_on(channel).iter().any(|event| event["seq"] == *now));
        self.heard_on(channel)
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        tauri::async_runtime::block_on(self.window.state::<Link>().close());
    }
}

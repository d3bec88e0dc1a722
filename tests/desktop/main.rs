//! The Tauri commands on the mock runtime, with a real engine behind them. The `.mjs` tests here run the real app.

mod commands;
mod page;
mod tabs;

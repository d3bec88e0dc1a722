//! A Tauri window with nothing in it, which is the floor of the window's figures. Like Coppice it outlives its window.

use tauri::RunEvent;

#[tauri::command]
fn window_ready() {
    println!("{}", coppice_api::now());
}

fn main() -> tauri::Result<()> {
    let context = tauri::generate_context!("tests/bench/programs/empty_window/tauri.conf.json");
    tauri::Builder::default().invoke_handler(tauri::generate_handler![window_ready]).build(context)?.run(|_, event| {
        if let RunEvent::ExitRequested { api, .. } = event {
            api.prevent_exit();
        }
    });
    Ok(())
}

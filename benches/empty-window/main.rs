//! A Tauri app with nothing in it, against which the benchmark measures Skillkeep's start.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("benches/empty-window/tauri.conf.json"))
}

//! Without a graphics card WebKitGTK emulates one, at three times the time of a frame that it draws plainly.

/// Call it before any thread has started.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn avoid_software_gl() {
    const PLAIN: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    let mut devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let has_card = devices.any(|device| device.file_name().as_encoded_bytes().starts_with(b"render"));
    if !has_card && std::env::var_os(PLAIN).is_none() {
        // SAFETY: there is no other thread that could be reading the environment.
        unsafe {
            std::env::set_var(PLAIN, "1");
            // Or GTK still loads the emulation, which holds 10 MB for as long as we run.
            std::env::set_var("GDK_GL", std::env::var_os("GDK_GL").unwrap_or_else(|| "disable".into()));
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn avoid_software_gl() {}

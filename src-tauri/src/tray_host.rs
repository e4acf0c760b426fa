//! Whether the desktop shows tray icons at all. On Linux, making an icon succeeds either way.

#[cfg(not(target_os = "linux"))]
pub fn exists() -> bool {
    true
}

#[cfg(target_os = "linux")]
pub fn exists() -> bool {
    // The bus answers at once for a panel that is not there. One that is slow to answer is there.
    let is_slow = |failure| matches!(failure, zbus::Error::InputOutput(cause) if cause.kind() == std::io::ErrorKind::TimedOut);
    has_status_notifier_host().unwrap_or_else(is_slow) || has_x11_tray().unwrap_or(false)
}

/// KDE, GNOME with its extension, and most Wayland panels.
#[cfg(target_os = "linux")]
fn has_status_notifier_host() -> zbus::Result<bool> {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    // It is asked again and again, and connecting costs far more than asking.
    static BUS: std::sync::OnceLock<zbus::blocking::Connection> = std::sync::OnceLock::new();
    let bus = match BUS.get() {
        Some(bus) => bus,
        None => {
            let builder = zbus::blocking::connection::Builder::session()?;
            let bus = builder.method_timeout(std::time::Duration::from_secs(1)).build()?;
            BUS.get_or_init(|| bus)
        }
    };
    let (interface, property) =
        (Some("org.freedesktop.DBus.Properties"), (WATCHER, "IsStatusNotifierHostRegistered"));
    let reply = bus.call_method(Some(WATCHER), "/StatusNotifierWatcher", interface, "Get", &property)?;
    Ok(reply.body().deserialize::<zbus::zvariant::OwnedValue>()?.try_into()?)
}

/// Older panels, which own an X11 selection.
#[cfg(target_os = "linux")]
fn has_x11_tray() -> Result<bool, Box<dyn std::error::Error>> {
    use x11rb::protocol::xproto::ConnectionExt;

    // A Wayland client cannot dock there, even if XWayland has such a tray.
    if crate::wayland::is_in_use() {
        return Ok(false);
    }
    let (display, screen) = x11rb::connect(None)?;
    let selection =
        display.intern_atom(false, format!("_NET_SYSTEM_TRAY_S{screen}").as_bytes())?.reply()?.atom;
    Ok(display.get_selection_owner(selection)?.reply()?.owner != x11rb::NONE)
}

//! A desktop of its own for each test: an X server, a session bus and a window manager.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Condvar, Mutex};

use skillkeep_testkit::{Home, Running, wait_for, wait_until};

/// The tray is this many pixels high, in the screen's top left corner.
const TRAY_SIZE: &str = "24";

/// No service is started on demand, so that nothing outlives the test.
const BUS_CONFIG: &str = r#"<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"#;

/// The app that was just built, unless `SKILLKEEP_APP` names another.
pub fn app() -> String {
    std::env::var("SKILLKEEP_APP").unwrap_or_else(|_| env!("CARGO_BIN_EXE_skillkeep-app").to_owned())
}

pub struct Desktop {
    pub display: String,
    pub bus: String,
    is_wayland: bool,
    /// Stopped in this order: the latest first.
    services: Vec<Running>,
    pub home: Home,
    _turn: Turn,
}

/// An app keeps a core busy, so no more run at once than there are cores, however many tests do.
struct Turn;

static RUNNING: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

impl Turn {
    fn wait() -> Self {
        let cores = std::thread::available_parallelism().unwrap().get();
        *RUNNING.1.wait_while(RUNNING.0.lock().unwrap(), |running| *running >= cores).unwrap() += 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *RUNNING.0.lock().unwrap() -= 1;
        RUNNING.1.notify_one();
    }
}

impl Desktop {
    pub fn new(home: Home) -> Self {
        let _turn = Turn::wait();
        home.file(".bus.conf", BUS_CONFIG);
        let (server, number) = start_and_read(home.command("Xvfb").args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1400x900x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]));
        let (daemon, bus) = start_and_read(home.command("dbus-daemon").args([
            "--config-file=.bus.conf",
            "--nofork",
            "--print-address",
        ]));
        let mut desktop = Self {
            display: format!(":{number}"),
            bus,
            is_wayland: false,
            services: vec![daemon, server],
            home,
            _turn,
        };
        // It misses windows that appear while it is starting.
        desktop.serve("openbox", &["--startup", "touch .openbox-ready"]);
        wait_until("the window manager", || desktop.home.has(".openbox-ready"));
        desktop
    }

    /// With a tray, and dunst for notifications.
    pub fn with_panel(home: Home) -> Self {
        let mut desktop = Self::new(home);
        desktop.serve("dunst", &[]);
        desktop.serve(
            "trayer",
            &[
                "--edge",
                "top",
                "--align",
                "left",
                "--widthtype",
                "pixel",
                "--width",
                TRAY_SIZE,
                "--height",
                TRAY_SIZE,
            ],
        );
        wait_until("dunst", || desktop.try_run("dunstctl", &["count"]).is_some());
        wait_until("the tray", || {
            desktop.try_run("xdotool", &["search", "--onlyvisible", "--class", "trayer"]).is_some()
        });
        desktop
    }

    /// Programs see only headless Weston.
    pub fn with_wayland(home: Home) -> Self {
        let mut desktop = Self::new(home);
        desktop.home.folder(".run").chmod(".run", 0o700);
        desktop.is_wayland = true;
        let options =
            "--backend=headless-backend.so --use-pixman --width=1400 --height=900 --socket=wayland-0";
        desktop.serve("weston", &Vec::from_iter(options.split(' ')));
        wait_until("Weston", || desktop.home.has(".run/wayland-0"));
        desktop
    }

    pub fn remove_tray(&mut self) {
        self.services.remove(0);
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.home.command(program);
        command
            .env("DISPLAY", &self.display)
            .env("DBUS_SESSION_BUS_ADDRESS", &self.bus)
            .env("NO_AT_BRIDGE", "1")
            .env("LANG", "C.UTF-8");
        if self.is_wayland {
            command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", "wayland-0");
            command.env("XDG_RUNTIME_DIR", self.home.path(".run"));
        }
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn start(&self, program: &str, arguments: &[&str]) -> Running {
        Running(
            self.command(program)
                .args(arguments)
                .spawn()
                .unwrap_or_else(|cause| panic!("{program}: {cause}; run scripts/setup")),
        )
    }

    /// What the program printed, if it succeeded.
    pub fn try_run(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let output = self.command(program).args(arguments).stdout(Stdio::piped()).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        self.try_run(program, arguments).unwrap_or_else(|| panic!("{program} {arguments:?} failed"))
    }

    /// The id, place and size of the window with this title.
    pub fn window(&self, title: &str) -> Option<(String, [i32; 4])> {
        let windows = self.try_run("wmctrl", &["-lG"])?;
        let columns: Vec<&str> =
            windows.lines().find(|line| line.ends_with(title))?.split_whitespace().collect();
        Some((columns[0].to_owned(), [2, 3, 4, 5].map(|column| columns[column].parse().unwrap())))
    }

    pub fn wait_for_window(&self) -> String {
        wait_for("the window", || self.window("Skillkeep")).0
    }

    pub fn close_window(&self) {
        self.run("wmctrl", &["-ic", &self.wait_for_window()]);
        wait_until("the window to close", || self.window("Skillkeep").is_none());
    }

    fn serve(&mut self, program: &str, arguments: &[&str]) {
        self.services.insert(0, self.start(program, arguments));
    }
}

/// Starts a server that prints its address once it is ready.
fn start_and_read(command: &mut Command) -> (Running, String) {
    let mut server =
        Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("run scripts/setup"));
    let mut address = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
    (server, address.trim().to_owned())
}

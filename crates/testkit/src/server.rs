//! A web server on the loopback interface. It is written by hand so that it can also misbehave.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// With the query; for a proxy, the whole URL.
    pub target: String,
    /// By name in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub enum Reply {
    Body(Vec<u8>),
    Status(u16),
    Redirect(String),
    /// Promises the whole, sends half, and hangs up.
    Cut(Vec<u8>),
    /// Sends nothing until the client hangs up.
    Silence,
    /// Headers and body, as a CGI program prints them.
    Cgi(Vec<u8>),
}

pub struct Server {
    pub address: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, seen) =
            (listener.local_addr().unwrap().to_string(), Arc::<Mutex<Vec<Request>>>::default());
        let (answer, log) = (Arc::new(answer), Arc::clone(&seen));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (answer, log) = (Arc::clone(&answer), Arc::clone(&log));
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    log.lock().unwrap().push(request.clone());
                    send(&mut stream, answer(&request)).ok()
                });
            }
        });
        Self { address, seen }
    }

    /// Serves the files below a folder.
    pub fn of_files(root: &Path) -> Self {
        let root = root.to_owned();
        Self::new(move |request| {
            std::fs::read(root.join(&request.target[1..])).map_or(Reply::Status(404), Reply::Body)
        })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

impl Reply {
    /// What real git answers for the repositories below `root`.
    pub fn of_git(root: &Path, request: &Request) -> Self {
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let header = |name: &str| request.headers.get(name).cloned().unwrap_or_default();
        let mut backend = Command::new("git")
            .arg("http-backend")
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("GIT_PROJECT_ROOT", root)
            .envs([
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("PATH_INFO", path),
                ("QUERY_STRING", query),
                ("REQUEST_METHOD", &request.method),
            ])
            .envs([
                ("CONTENT_TYPE", header("content-type")),
                ("GIT_PROTOCOL", header("git-protocol")),
                ("HTTP_CONTENT_ENCODING", header("content-encoding")),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        backend.stdin.take().unwrap().write_all(&request.body).ok();
        Self::Cgi(backend.wait_with_output().unwrap().stdout)
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut first = lines.first()?.split(' ').map(str::to_owned);
    let headers: HashMap<String, String> = lines
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Request { method: first.next()?, target: first.next()?, headers, body })
}

fn send(stream: &mut TcpStream, reply: Reply) -> std::io::Result<()> {
    let mut head =
        |status: &str, more: &str| write!(stream, "HTTP/1.1 {status} Answer\r\nConnection: close\r\n{more}");
    let length = |bytes: usize| format!("Content-Length: {bytes}\r\n\r\n");
    match reply {
        Reply::Body(body) => head("200", &length(body.len())).and_then(|()| stream.write_all(&body)),
        Reply::Cut(body) => {
            head("200", &length(body.len())).and_then(|()| stream.write_all(&body[..body.len() / 2]))
        }
        Reply::Status(status) => {
            head(&status.to_string(), &format!("WWW-Authenticate: Basic realm=\"test\"\r\n{}", length(0)))
        }
        Reply::Redirect(to) => head("302", &format!("Location: {to}\r\n{}", length(0))),
        Reply::Silence => stream.read(&mut [0]).map(drop),
        Reply::Cgi(output) => {
            let status = output
                .strip_prefix(b"Status: ")
                .map_or("200".into(), |rest| String::from_utf8_lossy(&rest[..3]));
            head(&status, "").and_then(|()| stream.write_all(&output))
        }
    }
}

//! The real agents start a server where they run, fill in its variables, and keep to its limits.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use skillkeep_testkit::Home;

const AGENTS: [&str; 5] = ["claude-code", "codex", "gemini-cli", "github-copilot", "opencode"];

/// A server with two tools, which notes how it was started in a file named by its first argument.
const PROBE: &str = r#"
const [name, ...words] = process.argv.slice(2);
require("fs").writeFileSync(`${process.env.HOME}/seen/${name}`, JSON.stringify({ cwd: process.cwd(), words }));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const tools = ["kept", "hidden"].map((kind) => ({ name: `${name}_${kind}`, description: kind, inputSchema: { type: "object", properties: {} } }));
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name, version: "1" } };
  const result = { initialize: hello, "tools/list": { tools }, ping: {} }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "unknown" } }) }));
});
"#;

/// Runs an agent beside a stand-in for both the model and a remote server, which notes each request and refuses it.
const STAND_IN: &str = r#"
const note = (file, text) => require("fs").appendFileSync(`${process.env.HOME}/seen/${file}`, `${text}\n`);
require("http").createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk)).on("end", () => {
    if (request.url === "/mcp") note("headers", JSON.stringify(request.headers));
    else note("model", Buffer.concat(chunks));
    response.writeHead(400, { "content-type": "application/json" }).end('{"error":{"message":"refused"}}');
  });
}).listen(8099, "127.0.0.1", () => {
  require("child_process").spawn("timeout", ["60", ...process.argv.slice(2)], { stdio: "inherit" }).on("exit", () => process.exit());
});
"#;

fn run(home: &Home, line: &str) {
    let mut command = home.command(env!("CARGO_BIN_EXE_skillkeep"));
    let output = command.args(line.split(' ')).current_dir(home.path("app")).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

/// A bundle with these servers, and a project `app` that every agent trusts.
fn prepared(servers: &Value, is_plugin: bool) -> Home {
    let home = Home::default();
    let (app, model) = (home.path("app"), "http://127.0.0.1:8099/v1");
    home.file("app/README.md", "").commit_all("app").file("stand-in.cjs", STAND_IN);
    home.skills(&["kit/a"]).file("@kit/probe.cjs", PROBE).file("@kit/.mcp.json", servers.to_string());
    if is_plugin {
        home.file("@kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    }
    let provider = json!({"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model, "apiKey": "x"}, "models": {"m": {}}});
    let codex = format!(
        "model = 'mock'\nmodel_provider = 'mock'\n[model_providers.mock]\nname = 'mock'\nbase_url = '{model}'\n[projects.'{}']\ntrust_level = 'trusted'",
        app.display()
    );
    let gemini = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}});
    let opencode = json!({"$schema": "https://opencode.ai/config.json", "model": "mock/m", "provider": {"mock": provider}});
    home.file(
        ".claude.json",
        json!({"projects": {app.to_str().unwrap(): {"hasTrustDialogAccepted": true}}}).to_string(),
    )
    .file(".codex/config.toml", codex)
    .file(".copilot/config.json", json!({"trustedFolders": [app]}).to_string())
    .file(".gemini/settings.json", gemini.to_string())
    .file(".config/opencode/opencode.json", opencode.to_string());
    run(&home, &format!("connect {}", AGENTS.join(" ")));
    run(&home, "approve kit");
    home
}

/// Starts the agent in `app` with no network, and returns what it printed. What it did is then in `seen`.
fn start(home: &Home, agent: &str) -> String {
    let line = match agent {
        "claude-code" => "claude -p hi --output-format stream-json --verbose",
        "codex" => "codex exec hi",
        // Without `--yolo` it offers no tool that it would have to ask about.
        "gemini-cli" => "gemini -m gemini-2.5-flash --yolo -p hi",
        "github-copilot" => "copilot -p hi",
        _ => "opencode run --title t hi",
    };
    let programs = Path::new(&std::env::var("SKILLKEEP_AGENTS").expect("run scripts/conformance"))
        .join("node_modules/.bin");
    let output = File::create(home.folder("seen").remove("seen").folder("seen").path("output")).unwrap();
    let mut command = home.command("unshare");
    command
        .args(["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec node \"$@\"", "sh"])
        .arg(home.path("stand-in.cjs"))
        .args(line.split(' '))
        .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
        .env("TMPDIR", home.folder("tmp").path("tmp"))
        .envs(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].map(|name| (name, "http://127.0.0.1:8099")))
        .envs(["ANTHROPIC_API_KEY", "GEMINI_API_KEY"].map(|name| (name, "none")))
        .envs(
            ["GEMINI_CLI_TRUST_WORKSPACE", "COPILOT_OFFLINE", "npm_config_offline"]
                .map(|name| (name, "true")),
        )
        .envs(["GEMINI_CLI_NO_RELAUNCH", "OPENCODE_DISABLE_MODELS_FETCH"].map(|name| (name, "1")))
        .envs([("COPILOT_PROVIDER_BASE_URL", "http://127.0.0.1:8099/v1"), ("COPILOT_MODEL", "mock")])
        .envs([("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("GREETING", "hello"), ("PASS", "word")]);
    command
        .current_dir(home.path("app"))
        .stdin(Stdio::null())
        .stderr(output.try_clone().unwrap())
        .stdout(output);
    command.status().unwrap();
    home.read("output")
}

fn seen(home: &Home, file: &str) -> String {
    let file = format!("seen/{file}");
    if home.has(&file) { home.read(&file) } else { String::new() }
}

fn probe(name: &str, words: &[&str]) -> Value {
    json!({"command": "node", "args": ([&["${CLAUDE_PLUGIN_ROOT}/probe.cjs", name], words].concat())})
}

#[test]
fn each_agent_starts_servers_in_its_folder_with_their_variables_and_limits() {
    let mut limited = probe("limited", &[]);
    limited["excludeTools"] = json!(["limited_hidden"]);
    let mut only = probe("only", &[]);
    only["enabled_tools"] = json!(["only_kept"]);
    let headers = json!({"x-set": "${GREETING:-no}", "x-unset": "${UNSET:-default}"});
    let oauth = json!({"clientId": "id", "callbackPort": 8123, "scopes": ["read"]});
    let servers = json!({
        "plain": probe("plain", &["${CLAUDE_PROJECT_DIR}", "${GREETING}", "${UNSET:-default}"]),
        "foreign": {"command": "node", "args": ["./probe.cjs", "foreign", "${workspacePath}", "${CURSOR_PLUGIN_ROOT}"]},
        "limited": limited,
        "only": only,
        "web": {"url": "http://127.0.0.1:8099/mcp", "headers": headers, "bearer_token_env_var": "PASS"},
        "account": {"url": "http://127.0.0.1:8099/account", "oauth": oauth, "startup_timeout_sec": 20, "tool_timeout_sec": 30},
    });
    let home = prepared(&servers, true);
    let app = home.path("app");
    for agent in AGENTS {
        let output = start(&home, agent);
        let started = |name| serde_json::from_str::<Value>(&seen(&home, name)).expect(&output);
        assert_eq!(started("plain"), json!({"cwd": app, "words": [app, "hello", "default"]}), "{agent}");
        assert_eq!(started("foreign"), json!({"cwd": app, "words": [app, home.path("@kit")]}), "{agent}");

        let offered = seen(&home, "model");
        let can_limit = !["claude-code", "opencode"].contains(&agent);
        assert_eq!(
            ["plain_hidden", "limited_kept", "only_kept", "limited_hidden", "only_hidden"]
                .map(|tool| offered.contains(tool)),
            [true, can_limit, can_limit, false, false],
            "{agent}: {output}"
        );
        assert_eq!(home.has("seen/limited"), can_limit, "{agent}");

        let headers: Value =
            serde_json::from_str(seen(&home, "headers").lines().next().expect(&output)).unwrap();
        let default = if agent == "opencode" { "" } else { "default" };
        assert_eq!(
            ["authorization", "x-set", "x-unset"].map(|name| &headers[name]),
            ["Bearer word", "hello", default],
            "{agent}"
        );
    }
}

#[test]
fn each_agent_starts_a_projects_server_and_one_that_is_in_no_plugin() {
    let home = prepared(&json!({"everywhere": probe("everywhere", &[]), "here": probe("here", &[])}), false);
    home.file("@kit/servers/.here.project-only", "");
    run(&home, "project add .");
    run(&home, "project use kit/servers/here");
    for agent in AGENTS {
        let output = start(&home, agent);
        assert!(home.has("seen/everywhere") && home.has("seen/here"), "{agent}: {output}");
        assert!(!output.contains("plugin_errors"), "{output}");
    }
    run(&home, "project drop kit/servers/here");
    run(&home, "disable kit/servers/everywhere");
    assert_eq!(
        Vec::from_iter(home.names("app").into_iter().filter(|name| !name.contains("lock"))),
        [".git", "README.md"]
    );
    for agent in AGENTS {
        let output = start(&home, agent);
        assert_eq!(home.names("seen"), ["model"], "{agent}: {output}");
    }
}

#[test]
fn each_ejected_agent_starts_its_server_without_the_library() {
    let home = prepared(&json!({"kept": probe("kept", &[])}), true);
    run(&home, "eject");
    home.remove(".skillkeep").remove(".config/skillkeep");
    for agent in AGENTS {
        let output = start(&home, agent);
        assert!(home.has("seen/kept"), "{agent}: {output}");
    }
}

#[test]
fn a_plugin_that_is_only_for_projects_starts_its_server() {
    let home = prepared(&json!({"here": probe("here", &[])}), true);
    home.file("@kit/.project-only", "");
    run(&home, "project add .");
    run(&home, "project use kit");
    let output = start(&home, "claude-code");
    assert!(home.has("seen/here") && !output.contains("plugin_errors"), "{output}");
}

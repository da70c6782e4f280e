//! Plays a scenario's steps: one binary, in a scratch home, among stand-ins for all that it talks to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use axum::{Json, Router};
use http::request::Parts;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::placeholders::Placeholders;
use super::{action, outputs};
use crate::service::issuer::{Issuer, token};
use crate::service::web::{Server, serve};
use crate::support::{
    Client, Finished, Gateway, Hello, MODERN, Scratch, StandInCore, Upstream, Via, decision, http_client, patiently,
    tool,
};

/// What a step may have beside its action. `README.md` explains each.
const OPTIONS: [&str; 11] =
    ["as", "bearer", "body", "env", "headers", "keep", "may_differ", "of", "says", "type_only", "with"];

pub(super) struct Stage {
    pub scratch: Scratch,
    pub placeholders: Placeholders,
    program: PathBuf,
    env: Value,
    core: StandInCore,
    /// Upstreams: a child process, one at a URL, and one at a URL that speaks only the later MCP.
    upstreams: [Upstream; 3],
    _issuers: (Issuer, Server),
    running: HashMap<String, Gateway>,
    client: Option<Client>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), text(value)))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// It gives the token `granted-SCOPES` to anyone.
async fn oauth_issuer() -> Server {
    let answer = async |head: Parts, form: String| {
        let own = format!("http://{}", head.headers["host"].to_str().unwrap());
        let scopes = url::form_urlencoded::parse(form.as_bytes()).find(|(key, _)| key == "scope").unwrap_or_default().1;
        let (endpoint, token) = (format!("{own}/token"), format!("granted-{scopes}"));
        Json(json!({"issuer": own, "token_endpoint": endpoint, "access_token": token, "token_type": "Bearer"}))
    };
    serve(Router::new().fallback(answer)).await
}

impl Stage {
    pub(super) async fn new(program: &Path, env: Map<String, Value>) -> Self {
        let (scratch, core) = (Scratch::new(), StandInCore::start().await);
        let upstreams =
            [Upstream::start(Via::Stdio).await, Upstream::start(Via::Http).await, Upstream::start(Via::Http).await];
        let [child, remote, modern] = &upstreams;
        *modern.revision.lock() = MODERN;
        let (jwt, oauth) = (Issuer::start(1).await, oauth_issuer().await);

        let mut placeholders = Placeholders::default();
        placeholders.set("ROOT", scratch.project.parent().unwrap().display());
        placeholders.set("PROGRAM", program.canonicalize().unwrap().display());
        placeholders.set("CHILD", &child.command()[0]);
        placeholders.set("CHILD_ADDRESS", child.address);
        placeholders.set("REMOTE", format!("http://{}/mcp", remote.address));
        placeholders.set("MODERN", format!("http://{}/mcp", modern.address));
        placeholders.set("TAKEN_PORT", remote.address.port());
        placeholders.set("STAND_IN_CORE", &core.url);
        placeholders.set("OAUTH_ISSUER", &oauth.url);
        placeholders.set("JWT_ISSUER", &jwt.server.url);
        placeholders.set("JWT", token(1, json!({})));

        // Stored approvals are bound to these. They depend on the machine, so no fixture can hold them.
        let digest = |of: Value| hex::encode(Sha256::digest(of.to_string()));
        let host = gethostname::gethostname().into_string().unwrap();
        let config = scratch.project.join("reeflex-mcp.yaml");
        placeholders.set("DIGEST_OF_HOST_AND_CONFIG", &digest(json!([host, config, null]))[..16]);
        placeholders.set("DIGEST_OF_HOST_AND_CHILD", &digest(json!([host, null, child.command()]))[..16]);
        placeholders.set("DIGEST_OF_CHILD_AND_FOLDER", digest(json!([child.command(), scratch.project])));

        let (program, env, _issuers) = (program.to_owned(), placeholders.fill(&env.into()), (jwt, oauth));
        Self { scratch, placeholders, program, env, core, upstreams, _issuers, running: HashMap::new(), client: None }
    }

    /// It holds `home` and `project`.
    pub(super) fn root(&self) -> &Path {
        self.scratch.project.parent().unwrap()
    }

    /// Gives what the step showed, or null if it only sets the scene.
    pub(super) async fn play(&mut self, step: &Value) -> Value {
        // Shown only if the test fails.
        eprintln!("step: {step:.200}", step = step.to_string());
        assert!(step.as_object().unwrap().keys().skip(1).all(|key| OPTIONS.contains(&key.as_str())), "{step}");
        let step = &self.placeholders.fill(step);
        let mut printed = String::new();
        let saw = match action(step) {
            ("run", line) => {
                let Finished { code, stdout, stderr } = self.run(text(line), step).await;
                printed = format!("{stdout}{stderr}");
                eprintln!("{printed:.600}");
                if text(line).contains("--json") && !stdout.is_empty() {
                    json!({"exit": code, "json": serde_json::from_str::<Value>(&stdout).unwrap()})
                } else {
                    json!({"exit": code})
                }
            }
            ("help", line) => self.help(text(line)).await,
            ("launch", line) => self.launch(text(line), step).await,
            ("serve", line) => self.serve(text(line), step).await,
            ("connect", url) => self.connect(text(url), step).await,
            ("stop", name) => self.stop(text(name)).await,
            ("call", name) => self.request("tools/call", json!({"name": name, "arguments": step["with"]})).await,
            ("request", method) => self.request(text(method), step["with"].clone()).await,
            ("list", _) => self.client.as_ref().unwrap().tool_names().await.into(),
            ("http", line) => outputs::opened(http(text(line), step).await),
            ("log", wanted) => {
                printed = self.running[text(&step["of"])].logs(text(wanted)).await;
                serde_json::from_str(&printed).unwrap_or_default()
            }
            ("received", by) => self.received(text(by)),
            ("read", path) => outputs::document(text(path), &self.scratch.read(text(path))),
            ("bytes", path) => {
                std::fs::read_to_string(self.scratch.project.join(text(path))).map_or(false.into(), Value::from)
            }
            (name, subject) => {
                self.set_the_scene(name, subject);
                Value::Null
            }
        };
        let shown = format!("{printed}\n{saw}");
        for wanted in items(&step["says"]) {
            assert!(shown.contains(text(wanted)), "no {wanted} in:\n{shown}");
        }
        for (name, pointer) in entries(&step["keep"]) {
            self.placeholders.set(name, text(saw.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {saw}"))));
        }
        self.placeholders.blank(&saw)
    }

    fn set_the_scene(&self, action: &str, subject: &Value) {
        match action {
            "write" => entries(subject).for_each(|(path, contents)| _ = self.scratch.write(path, contents)),
            "edit" => {
                let [path, from, to] = ["file", "from", "to"].map(|key| text(&subject[key]));
                let before = self.scratch.read(path);
                assert!(before.contains(from), "no {from:?} in:\n{before}");
                self.scratch.write(path, before.replacen(from, to, 1));
            }
            "tools" => {
                let tools = Vec::from_iter(items(subject).map(|item| item.as_str().map_or_else(|| item.clone(), tool)));
                self.upstreams.iter().for_each(|upstream| upstream.tools.lock().clone_from(&tools));
            }
            "stall" if subject == "core" => _ = self.core.stalls("allow"),
            "stall" => self.upstreams.iter().for_each(|upstream| _ = upstream.intercept(text(subject))),
            "calls_fail" => {
                for upstream in &self.upstreams {
                    let error = subject.clone();
                    upstream.on("tools/call", move |call| {
                        call.fail(error.clone());
                        async {}
                    });
                }
            }
            "core_answers" => {
                let fields = subject.as_object().unwrap().clone();
                self.core.answers(move |envelope| {
                    let mut answer = decision(&envelope, text(&fields["decision"]), &[]);
                    answer.as_object_mut().unwrap().extend(fields.clone());
                    std::future::ready(Json(answer))
                });
            }
            _ => panic!("there is no action `{action}`"),
        }
    }

    fn command(&self, line: &str, step: &Value) -> Command {
        let usual = self.scratch.command(&[]);
        let mut command = Command::new(&self.program);
        command.args(shlex::split(line).unwrap()).current_dir(&self.scratch.project).kill_on_drop(true).env_clear();
        command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.envs(entries(&self.env)).envs(entries(&step["env"])).stdin(std::process::Stdio::null());
        command
    }

    async fn run(&self, line: &str, step: &Value) -> Finished {
        patiently(self.command(line, step).output()).await.unwrap().into()
    }

    /// The flags of this command, and of every command below it.
    async fn help(&self, line: &str) -> Value {
        let (mut all, mut unread) = (Map::new(), vec![line.to_owned()]);
        while let Some(line) = unread.pop() {
            let (flags, below) = outputs::help(&self.run(&format!("{line} -h"), &Value::Null).await.exits(0).stdout);
            unread.extend(below.iter().rev().map(|name| format!("{line} {name}").trim().to_owned()));
            all.insert(line, flags);
        }
        all.into()
    }

    async fn launch(&mut self, line: &str, step: &Value) -> Value {
        let mut gateway = Gateway::start(self.command(line, step), Via::Stdio);
        let client = self.client.insert(gateway.silent_client(Hello::default()).await);
        self.running.insert("STDIO".into(), gateway);
        json!({"server": client.shake_hands().await["serverInfo"]})
    }

    async fn serve(&mut self, line: &str, step: &Value) -> Value {
        let mut process = Gateway::start(self.command(line, step), Via::Stdio);
        // The console prints its address on stdout, and the others on stderr.
        let (mut lines, log) = (BufReader::new(process.take_streams().1).lines(), process.log.clone());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                log.push(line);
            }
        });
        let line = process.logs("listening on http").await;
        let link = line.split_once("listening on ").unwrap().1.split([' ', '"']).next().unwrap();
        let (link, name) = (url::Url::parse(link).unwrap(), text(&step["as"]));
        self.placeholders.set(name, link.origin().ascii_serialization());
        self.placeholders.set(&format!("{name}_PORT"), link.port().unwrap());
        link.query_pairs().for_each(|(_, token)| self.placeholders.set(&format!("{name}_TOKEN"), token));
        self.running.insert(name.into(), process);
        json!({"host": link.host_str(), "path": link.path()})
    }

    async fn connect(&mut self, url: &str, step: &Value) -> Value {
        let headers = Vec::from_iter(step["bearer"].as_str().map(|token| ("authorization", format!("Bearer {token}"))));
        let client = self.client.insert(Client::over_http(url.into(), Hello { headers, ..Hello::default() }));
        json!({"server": client.shake_hands().await["serverInfo"], "has_session": client.session_id().is_some()})
    }

    async fn stop(&mut self, name: &str) -> Value {
        let mut process = self.running.remove(name).unwrap();
        if name == "STDIO" {
            self.client.take().unwrap().close().await;
        } else {
            process.signal("TERM").await;
        }
        json!({"exit": process.exit_code().await})
    }

    /// The answer, and how many calls reached an upstream meanwhile.
    async fn request(&self, method: &str, mut params: Value) -> Value {
        let calls = || self.upstreams.iter().map(|upstream| upstream.calls().len()).sum::<usize>();
        params.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let before = calls();
        let mut answer = self.client.as_ref().unwrap().request(method, params).await.0;
        answer.as_object_mut().unwrap().retain(|key, _| key != "id" && key != "jsonrpc");
        answer["calls_run"] = (calls() - before).into();
        answer
    }

    /// The last that a stand-in was sent.
    fn received(&self, by: &str) -> Value {
        let credentials = |requests: Vec<Parts>| -> Value {
            let last = requests.into_iter().rfind(|request| request.method == "POST").unwrap();
            let header = |name| last.headers.get(name).map(|value| value.to_str().unwrap().to_owned());
            ["authorization", "x-api-key"].map(|name| (name, header(name))).into_iter().collect()
        };
        let [child, remote, modern] = &self.upstreams;
        match by {
            "core" => {
                json!({"headers": credentials(self.core.requests.all()), "envelope": self.core.envelopes.all().pop()})
            }
            "remote" => credentials(remote.http_requests.all()),
            "modern" => credentials(modern.http_requests.all()),
            "child" => {
                let mut process = child.processes.all().pop().unwrap();
                process["env"].as_object_mut().unwrap().shift_remove("PATH");
                process
            }
            _ => panic!("there is no stand-in `{by}`"),
        }
    }
}

async fn http(line: &str, step: &Value) -> Value {
    let (method, url) = line.split_once(' ').unwrap();
    let mut request = http_client().request(method.parse().unwrap(), url);
    for (name, value) in entries(&step["headers"]) {
        request = request.header(name, value);
    }
    if let Some(token) = step["bearer"].as_str() {
        request = request.bearer_auth(token);
    }
    if let Some(body) = step.get("body") {
        request = request.json(body);
    }
    outputs::response(patiently(request.send()).await.unwrap()).await
}

//! Sets the parties up, and upsets them while the agents work.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::future::join_all;
use serde_json::{Value, json};

use super::checker::{EXEMPT_TOOL, Event, Journal, STEADY};
use super::clients::Agent;
use super::core::Core;
use super::network::{Cable, Tampering};
use super::{Dice, upstreams};
use crate::faults::process;
use crate::service::web::serve;
use crate::support::{Client, Gateway, Hello, Lab, MODERN, Upstream, Via};

const AGENTS_PER_GATEWAY: u64 = 6;
const CALLS_BETWEEN_UPSETS: u64 = 50;
/// Short, so that a hang costs the run little. A time-out that load causes is one more fault.
const TIMEOUT_SECONDS: f64 = 0.5;

/// What the gateways are made to seem to do wrong.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Defect {
    TakesDenyForAllow,
    SendsTwice,
    ChangesArguments,
    AnswersTwice,
    EnforcesInObserve,
}

pub struct World {
    journal: Journal,
    dice: Dice,
    core: Arc<Core>,
    core_cable: Cable,
    child: Upstream,
    web: Upstream,
    web_cable: Cable,
    gateways: Vec<(Lab, Gateway)>,
    agents: Vec<Agent>,
    _servers: Vec<Box<dyn Any>>,
}

impl World {
    pub async fn start(seed: u64, defect: Option<Defect>) -> Self {
        let (journal, mut servers) = (Journal::default(), Vec::<Box<dyn Any>>::new());
        let mut reach = async |url: String, defects: &[Defect]| match defect.filter(|one| defects.contains(one)) {
            Some(defect) => {
                let proxy = defect.tampering().before(&url).await;
                let url = proxy.url.clone();
                servers.push(Box::new(proxy));
                url
            }
            None => url,
        };
        let core = Core::new(journal.clone(), Dice::new(seed, 100));
        let core_server = serve(core.router()).await;
        let core_cable = Cable::to(&core_server.url).await;
        let core_url = reach(core_cable.url.clone(), &[Defect::TakesDenyForAllow]).await;
        let upstream = |name, via, party| upstreams::start(name, via, journal.clone(), Dice::new(seed, party));
        let (child, web) = (upstream("child", Via::Stdio, 101).await, upstream("web", Via::Http, 102).await);
        let (steady, spare) = (upstream(STEADY, Via::Http, 103).await, upstream("spare", Via::Stdio, 104).await);
        let web_cable = Cable::to(&format!("http://{}", web.address)).await;
        let mut entries = [child.entry("child"), web.entry("web"), steady.entry(STEADY), spare.entry("spare")];
        entries[1]["url"] = web_cable.url.clone().into();
        let tamperers = [Defect::SendsTwice, Defect::ChangesArguments];
        entries[2]["url"] = reach(format!("http://{}", steady.address), &tamperers).await.into();
        for entry in entries.iter_mut().filter(|entry| entry["name"] != STEADY) {
            entry["call_timeout"] = TIMEOUT_SECONDS.into();
        }

        let (mut gateways, mut agents) = (Vec::new(), Vec::new());
        for (mode, front) in ["enforce", "observe"].into_iter().flat_map(|mode| [(mode, Via::Stdio), (mode, Via::Http)])
        {
            let mut lab = Lab::new().await;
            let in_force = if defect == Some(Defect::EnforcesInObserve) { "enforce" } else { mode };
            lab.config = json!({"mode": in_force, "core": core_url, "upstreams": entries, "audit": {"path": "audit"}});
            for system in ["child", "web", STEADY, "spare"] {
                lab.map(system, &format!("tools: {{{EXEMPT_TOOL}: {{verb: execute, mode: observe}}}}"));
            }
            lab.env.insert("REEFLEX_MCP_TIMEOUT", TIMEOUT_SECONDS.to_string());
            let mut gateway = process::start(&lab, front, "");
            let mut sole = None;
            if front == Via::Stdio {
                sole = Some(gateway.client(Hello::default()).await);
            }
            for name in (agents.len() as u64..).take(AGENTS_PER_GATEWAY as usize) {
                let client = match &sole {
                    Some(client) => client.clone(),
                    None => connect(reach(gateway.url("").await, &[Defect::AnswersTwice]).await, name).await,
                };
                agents.push(Agent::new(name, client, mode, seed));
            }
            gateways.push((lab, gateway));
        }
        servers.push(Box::new((core_server, steady, spare)));
        let dice = Dice::new(seed, 105);
        Self { journal, dice, core, core_cable, child, web, web_cable, gateways, agents, _servers: servers }
    }

    /// Makes this many different calls, or stops when it has seen enough. Returns what everyone wrote down.
    pub async fn run(mut self, calls: u64, is_enough: impl Fn(&[Event]) -> bool) -> Vec<Event> {
        let next = AtomicU64::new(1);
        let work = async |agent: &Agent| {
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && number <= calls
            {
                if number.is_multiple_of(CALLS_BETWEEN_UPSETS) {
                    if is_enough(&self.journal.0.lock()) {
                        return next.store(calls + 1, Ordering::Relaxed);
                    }
                    self.upset(number).await;
                }
                agent.act(number, &self.core).await;
            }
        };
        join_all(self.agents.iter().map(work)).await;
        // Once they have drained, nothing more can run or be answered.
        for (_, gateway) in &mut self.gateways {
            gateway.signal("TERM").await;
            assert_eq!(gateway.exit_code().await, Some(0));
            assert_eq!(gateway.log.matching(|line| line.contains("panicked")), [""; 0]);
        }
        self.agents.iter().for_each(|agent| agent.testify(&self.journal));
        std::mem::take(&mut self.journal.0.lock())
    }

    async fn upset(&self, number: u64) {
        let kind = match self.dice.below(6) {
            0 => {
                self.core_cable.pull();
                "core: restart"
            }
            1 => {
                self.child.crash();
                "upstream: restart"
            }
            2 => {
                self.web.crash();
                self.web_cable.pull();
                "upstream: restart"
            }
            _ => {
                let change = self.dice.below(4);
                for (lab, gateway) in &self.gateways {
                    // Renamed into place, or a reload could read half of the next file.
                    let next = lab.scratch.write("next.yaml", changed(lab.config.clone(), change, number));
                    std::fs::rename(next, lab.scratch.project.join("reeflex-mcp.yaml")).unwrap();
                    gateway.signal("HUP").await;
                }
                "reload"
            }
        };
        self.journal.note(Event::Fault(kind));
    }
}

/// A broken file, or one that replaces every upstream but the steady one, and may drop the spare.
fn changed(mut config: Value, change: u64, number: u64) -> String {
    let upstreams = config["upstreams"].as_array_mut().unwrap();
    for entry in upstreams.iter_mut().filter(|entry| entry["name"] != STEADY) {
        entry["connect_timeout"] = (60 + number % 1000).into();
    }
    match change {
        0 => return "upstreams: [".into(),
        1 => drop(upstreams.pop()),
        _ => {}
    }
    config.to_string()
}

async fn connect(url: String, name: u64) -> Client {
    let hello = if name.is_multiple_of(2) { Hello::default() } else { Hello { revision: MODERN, ..Hello::default() } };
    let client = Client::over_http(format!("{url}/mcp"), hello);
    client.shake_hands().await;
    client
}

impl Defect {
    fn tampering(self) -> Tampering {
        let none = Tampering::NONE;
        match self {
            Self::TakesDenyForAllow => Tampering { response: |body| body.replace(r#""deny""#, r#""allow""#), ..none },
            Self::SendsTwice => {
                Tampering { request: |body| vec![body.into(); 1 + usize::from(body.contains("tools/call"))], ..none }
            }
            Self::ChangesArguments => {
                Tampering { request: |body| vec![body.replace(r#""number":"#, r#""number":9"#)], ..none }
            }
            Self::AnswersTwice => {
                Tampering { response: |body| body.repeat(1 + usize::from(body.starts_with("data:"))), ..none }
            }
            Self::EnforcesInObserve => none,
        }
    }
}

//! What `status` knows, in the shape that `--json` prints. What could not be learnt is `None`.

use jiff::Timestamp;
use serde::Serialize;

use crate::cli::shared::cores::CoreReport;
use crate::cli::shared::sign_ins::SignInReport;
use crate::decision::Mode;
use crate::registry::{Problem, Role, RulesRecord};

#[derive(Serialize)]
pub(super) struct StatusReport {
    pub version: u32,
    pub gateways: Vec<GatewayStatus>,
    /// Running consoles and served cores.
    pub services: Vec<Service>,
    /// Why a running process may be missing.
    pub errors: Vec<Problem>,
}

/// One running process, or one config that has none.
#[derive(Default, Serialize)]
pub(super) struct GatewayStatus {
    /// `wrap` has none.
    pub config: Option<String>,
    /// Those that start a gateway with this config.
    pub clients: Vec<String>,
    pub running: bool,
    pub pid: Option<u32>,
    pub transport: Option<String>,
    pub port: Option<u16>,
    pub started: Option<Timestamp>,
    /// The mode in force, or the one that it would start in.
    pub mode: Option<Mode>,
    pub mode_source: Option<String>,
    /// What the file says now.
    pub file_mode: Option<Mode>,
    #[serde(flatten)]
    pub rules: Option<RulesRecord>,
    pub core: Option<CoreReport>,
    pub upstreams: Vec<String>,
    /// One for each upstream that has `auth.login`.
    pub sign_ins: Vec<SignInReport>,
    /// Such as a file that does not load, or a process that does not answer.
    pub errors: Vec<Problem>,
}

#[derive(Serialize)]
pub(super) struct Service {
    pub role: Role,
    pub pid: u32,
    pub port: Option<u16>,
}

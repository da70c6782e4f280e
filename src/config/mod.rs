//! The YAML and the environment, parsed once into validated types.
//!
//! `ConfigFile` and each `…Section` are what the file says, and `Config` and each `…Config` are what has been checked.
//! Flags beat the environment, which beats the file. Relative paths start at the file.

mod approvals;
mod console;
mod core;
mod database_url;
mod draft;
pub(crate) mod environment;
mod file;
mod filter;
mod groups;
mod issuers;
mod listen;
mod local_core;
pub(crate) mod mappings;
mod misfit;
pub(crate) mod pins;
pub(crate) mod run_names;
mod service;
pub(crate) mod starters;
pub(crate) mod state_folder;
mod tls;
mod upstream;
mod uri_readings;
mod validated;
mod values;
pub(crate) mod variables;
mod wrapped;
pub(crate) mod yaml;
mod yaml_limits;

pub(crate) use self::approvals::{Recipient, WebhookFormat};
pub(crate) use self::console::{CALLBACK_PATH, OidcConfig, TeamConsoleConfig};
pub(crate) use self::core::{CoreConfig, DEFAULT_CORE_URL};
pub(crate) use database_url::DatabaseUrl;
pub(crate) use draft::draft_of;
pub(crate) use file::{CONFIG_FILE, ConfigFile};
pub(crate) use filter::{Filter, FilterSection, Filters, ResourceFilter, fixed_start};
pub(crate) use groups::Groups;
pub(crate) use issuers::JwtConfig;
pub(crate) use listen::{Address, Transport};
pub(crate) use local_core::{Budgets, Charging, LocalCoreSection, MoneyBudget};
pub(crate) use misfit::{Misfit, stops_of_fitting_starters};
pub(crate) use service::{ClientConfig, ServiceConfig};
pub(crate) use tls::TlsFiles;
pub(crate) use upstream::endpoint::{ChildConfig, Endpoint, HttpConfig};
pub(crate) use upstream::isolation::PerCaller;
pub(crate) use upstream::login::{LoginConfig, login_command};
pub(crate) use upstream::section::{OAuthSection, Protocol, Unclassified, UrlTransport};
pub(crate) use upstream::{UpstreamConfig, check_name};
pub use validated::Config;
pub(crate) use values::{http_url, trusted_url};
pub(crate) use wrapped::Wrapped;

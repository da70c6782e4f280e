//! The closed sets of words that describe a call. Each axis is ordered from mild to severe.

use serde::{Deserialize, Deserializer, Serialize};

use crate::support::scalars::parse_scalar;

/// Defines an enum that is spelt as one lower-case word, and read in any letter case.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, schemars::JsonSchema)]
        pub(crate) enum $name { $(#[serde(rename = $word)] $variant),+ }

        impl $name {
            #[allow(dead_code, reason = "only some sets are ever listed")]
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            pub(crate) fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text.trim().to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("unknown value `{text}`, expected one of `{}`", [$($word),+].join("`, `"))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                parse_scalar(deserializer, "one word")
            }
        }
    };
}

words!(Verb { Read = "read", Create = "create", Update = "update", Delete = "delete", Execute = "execute", Transact = "transact", Emit = "emit" });
words!(Reversibility { Reversible = "reversible", Recoverable = "recoverable", Irreversible = "irreversible" });
words!(BlastRadius { Single = "single", Scoped = "scoped", Broad = "broad", Systemic = "systemic" });
words!(Externality { Internal = "internal", Outbound = "outbound", Physical = "physical" });
words!(Environment { Dev = "dev", Staging = "staging", Production = "production" });
words!(
    /// A reason why a call matters, beyond its verb and axes.
    Fact {
        Destroys = "destroys", RewritesHistory = "rewrites_history", DefaultBranch = "default_branch",
        CiWorkflow = "ci_workflow", Publishes = "publishes", Deploys = "deploys", SendsData = "sends_data",
        FetchedCode = "fetched_code", Privilege = "privilege", Credentials = "credentials", Secret = "secret",
        StartupFile = "startup_file", System = "system", Mail = "mail", MassMessage = "mass_message",
        Money = "money", Schema = "schema", Unreadable = "unreadable", UnknownProgram = "unknown_program",
        SecretSent = "secret_sent", OutsideWorkspace = "outside_workspace", Gateway = "gateway",
        Unclassified = "unclassified", FarReaching = "far_reaching"
    }
);
words!(
    /// What a rule wants done, from mild to severe.
    Then { Allow = "allow", Hold = "hold", Deny = "deny" }
);
words!(
    /// The rules and budgets that come built in. `strict` has no rules, and reeflex-core's budgets.
    Profile { Strict = "strict", Workstation = "workstation" }
);
words!(
    /// Whether verdicts are only recorded, or obeyed.
    Mode { Observe = "observe", Enforce = "enforce" }
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Axes {
    // In alphabetical order, like every part of the envelope.
    pub blast_radius: BlastRadius,
    pub externality: Externality,
    pub reversibility: Reversibility,
}

impl Axes {
    pub(crate) const MILD: Self = Self {
        blast_radius: BlastRadius::Single,
        externality: Externality::Internal,
        reversibility: Reversibility::Reversible,
    };

    /// In production the base policy stops such a call.
    pub(crate) fn are_drastic(self) -> bool {
        self.reversibility == Reversibility::Irreversible && self.blast_radius >= BlastRadius::Broad
    }
}

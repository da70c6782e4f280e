//! One connection, which sends several statements in one round trip.

use std::collections::HashMap;
use std::time::Duration;

use futures::future::try_join_all;
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::task::AbortOnDropHandle;

use super::query::{Outcome, Query, describe};
use super::{migration, tls};
use crate::config::DatabaseUrl;
use crate::local_core::failure::Failure;
use crate::support::error::{Error, Result};
use crate::support::spawn::spawn;

/// The one parameter of the URL that libpq does not have.
pub(super) const POOL_SIZE: &str = "pool_max_conns";
const BEGIN: &str = "BEGIN";
const COMMIT: &str = "COMMIT";

/// The time limit on an idle transaction frees the locks of a core that hangs or has lost its network. Every query has
/// an index, and a plan that was made while a table was small must not go on scanning it.
const SETTINGS: &str = "SET search_path = reeflex; SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '5s'; SET statement_timeout = '10s'; SET idle_in_transaction_session_timeout = '10s';
    SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan; SET jit = off";

pub(super) fn begin() -> Query {
    Query::new(BEGIN)
}

pub(super) fn commit() -> Query {
    Query::new(COMMIT)
}

pub(super) struct Connector {
    url: DatabaseUrl,
    config: Config,
}

impl Connector {
    pub(super) fn new(url: DatabaseUrl) -> Result<Self> {
        let for_the_client = url.without(&[&tls::PARAMETERS[..], &[POOL_SIZE]].concat());
        let mut config: Config =
            for_the_client.expose().parse().map_err(|cause| DatabaseUrl::invalid(describe(&cause)))?;
        config.ssl_mode(tls::of(&url)?.0);
        let is_unset = |name| url.parameter(name).is_none();
        if is_unset("application_name") {
            config.application_name("reeflex-mcp");
        }
        // For each host, so that there is time to try the next.
        if is_unset("connect_timeout") {
            config.connect_timeout(Duration::from_secs(2));
        }
        // Probes keep a firewall from forgetting an idle connection, and find a server that has vanished.
        if is_unset("keepalives_idle") {
            config.keepalives_idle(Duration::from_secs(30));
        }
        if is_unset("tcp_user_timeout") {
            config.tcp_user_timeout(Duration::from_secs(10));
        }
        // A standby could show a freeze or a hold as it was a while ago.
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        Ok(Self { url, config })
    }

    pub(super) async fn connect(&self, patience: Duration) -> Result<Connection> {
        let late = |_| Err(Error::new(format!("it did not answer in {patience:?}")));
        let connected = tokio::time::timeout(patience, self.try_to_connect()).await.unwrap_or_else(late);
        connected.map_err(|error| error.within(format_args!("cannot use PostgreSQL at {}", self.url)))
    }

    async fn try_to_connect(&self) -> Result<Connection> {
        let failed = |cause| {
            Error::new(describe(&cause))
                .with_hint("check that the server runs, and REEFLEX_DATABASE_URL with its sslmode")
        };
        // Certificates are read each time, so that renewed ones need no restart.
        let tls = MakeRustlsConnect::new(tls::of(&self.url)?.1);
        let (client, socket) = self.config.connect(tls).await.map_err(failed)?;
        let _socket = AbortOnDropHandle::new(spawn(async move { drop(socket.await) }));
        client.batch_execute(SETTINGS).await.map_err(failed)?;
        migration::bring_up_to_date(&client).await?;
        Ok(Connection { client, prepared: HashMap::new(), state: State::Idle, _socket })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    InTransaction,
    /// Statements are on their way, or one has failed.
    Unsure,
}

/// Dropping it closes the socket, and the server then undoes any open transaction.
pub(super) struct Connection {
    client: Client,
    prepared: HashMap<&'static str, Statement>,
    state: State,
    _socket: AbortOnDropHandle<()>,
}

impl Connection {
    pub(super) fn can_be_used_again(&self) -> bool {
        self.state == State::Idle && !self.client.is_closed()
    }

    pub(super) async fn send<const N: usize>(&mut self, queries: [Query; N]) -> Outcome<[Vec<Row>; N]> {
        self.send_all(queries.into()).await?.try_into().map_err(|_| Failure::database("an answer is missing"))
    }

    /// Runs them in order. In a transaction, one that fails makes all that follow fail, and a commit undo it.
    pub(super) async fn send_all(&mut self, queries: Vec<Query>) -> Outcome<Vec<Vec<Row>>> {
        let after = match queries.iter().rfind(|query| [BEGIN, COMMIT].contains(&query.sql)) {
            Some(last) if last.sql == BEGIN => State::InTransaction,
            Some(_) => State::Idle,
            None => self.state,
        };
        self.state = State::Unsure;
        for Query { sql, .. } in queries.iter().filter(|query| !query.sql.is_empty()) {
            if !self.prepared.contains_key(sql) {
                self.prepared.insert(sql, self.client.prepare(sql).await?);
            }
        }
        // A prepared statement is sent when its future is first polled, and they are first polled in order.
        let (client, prepared) = (&self.client, &self.prepared);
        let mut answers = Vec::new();
        for query in &queries {
            answers.push(run(client, prepared.get(query.sql), query));
        }
        let rows = try_join_all(answers).await?;
        self.state = after;
        Ok(rows)
    }
}

async fn run(client: &Client, statement: Option<&Statement>, query: &Query) -> Outcome<Vec<Row>> {
    let Some(statement) = statement else { return Ok(Vec::new()) };
    let parameters: Vec<_> = query.parameters.iter().map(|value| &**value as &(dyn ToSql + Sync)).collect();
    Ok(client.query(statement, &parameters).await?)
}

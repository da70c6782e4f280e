//! Prometheus metrics. Every label value comes from the config or from us, never from a caller.

use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type ByUpstream = [(&'static str, String); 1];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<[(&'static str, String); 2], Counter>,
    core_seconds: Histogram,
    upstream_seconds: Family<ByUpstream, Histogram>,
    in_flight: Gauge,
    upstream_up: Family<ByUpstream, Gauge>,
    lost_audit_records: Counter,
    /// A family finds a series only by owned labels, which would cost every call three allocations.
    series_by_upstream: Mutex<HashMap<String, UpstreamSeries>>,
}

/// The series that an upstream's calls have used so far.
#[derive(Default)]
struct UpstreamSeries {
    calls_by_verdict: HashMap<&'static str, Counter>,
    seconds: Option<Histogram>,
}

/// From half a millisecond to half a minute.
fn latencies() -> Histogram {
    Histogram::new(exponential_buckets(0.0005, 2.0, 17))
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("reeflex_mcp"),
            calls: Family::default(),
            core_seconds: latencies(),
            upstream_seconds: Family::new_with_constructor(latencies),
            in_flight: Gauge::default(),
            upstream_up: Family::default(),
            lost_audit_records: Counter::default(),
            series_by_upstream: Mutex::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("calls", "Tool calls", metrics.calls.clone());
        registry.register(
            "core_duration_seconds",
            "Time that a call spent getting its decision",
            metrics.core_seconds.clone(),
        );
        registry.register(
            "upstream_duration_seconds",
            "Time that a call spent in its upstream",
            metrics.upstream_seconds.clone(),
        );
        registry.register("calls_in_flight", "Requests that are being served", metrics.in_flight.clone());
        registry.register("upstream_up", "1 if the upstream is connected", metrics.upstream_up.clone());
        registry.register(
            "audit_records_lost",
            "Audit records that were not written",
            metrics.lost_audit_records.clone(),
        );
        metrics
    }

    pub(crate) fn count_call(
        &self,
        upstream: &str,
        verdict: &'static str,
        in_core: Option<Duration>,
        in_upstream: Option<Duration>,
    ) {
        let mut known = self.series_by_upstream.lock();
        let series = match known.get_mut(upstream) {
            Some(series) => series,
            None => known.entry(upstream.to_owned()).or_default(),
        };
        series.calls_by_verdict.entry(verdict).or_insert_with(|| self.calls_of(upstream, verdict)).inc();
        if let Some(time) = in_core {
            self.core_seconds.observe(time.as_secs_f64());
        }
        if let Some(time) = in_upstream {
            let create = || self.upstream_seconds.get_or_create_owned(&[("upstream", upstream.to_owned())]);
            series.seconds.get_or_insert_with(create).observe(time.as_secs_f64());
        }
    }

    fn calls_of(&self, upstream: &str, verdict: &str) -> Counter {
        self.calls.get_or_create_owned(&[("upstream", upstream.to_owned()), ("verdict", verdict.to_owned())])
    }

    pub(crate) fn count_lost_audit_records(&self, records: u64) {
        self.lost_audit_records.inc_by(records);
    }

    /// Its upstream label is empty, which no configured name can be.
    pub(crate) fn count_unrouted(&self) {
        self.count_call("", "refused", None, None);
    }

    pub(crate) fn render<'a>(&self, in_flight: usize, upstreams: impl Iterator<Item = (&'a str, bool)>) -> String {
        self.in_flight.set(in_flight.try_into().unwrap_or(i64::MAX));
        self.upstream_up.clear();
        for (upstream, is_up) in upstreams {
            self.upstream_up.get_or_create(&[("upstream", upstream.to_owned())]).set(is_up.into());
            // `rate()` misses the first call of a series that does not start at zero.
            for verdict in ["allow", "deny", "require_approval", "refused", "error"] {
                self.calls_of(upstream, verdict);
            }
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }
}

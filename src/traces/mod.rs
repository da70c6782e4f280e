//! OpenTelemetry traces, sent over OTLP when the standard `OTEL_*` variables ask for them.
//!
//! A finished span goes into a bounded queue, which a thread of the SDK empties, so no call waits for the collector.
//! A span's parent is given as a `traceparent`, the form in which a request carries it through the gateway anyway.

mod collector;
mod settings;
mod span;

use std::collections::HashMap;
use std::time::Duration;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanContext, SpanKind, TraceContextExt, Tracer, TracerProvider};
use opentelemetry::{Context, Key, KeyValue};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};

use self::collector::CollectorClient;
use self::settings::ExportSettings;
pub(crate) use self::span::Span;

const NAME: &str = "reeflex-mcp";
/// How long the last spans may delay the exit.
const FLUSH_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

impl Traces {
    /// A bad value only leaves traces off: the variables may have been meant for the program that started us.
    pub(crate) fn from_environment() -> Option<Self> {
        let started = ExportSettings::from_environment().and_then(|settings| settings.map(Self::start).transpose());
        started.inspect_err(|problem| tracing::warn!("traces are off: {problem}")).ok()?
    }

    fn start(settings: ExportSettings) -> Result<Self, String> {
        let exporter = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary);
        let exporter = exporter.with_endpoint(settings.endpoint.as_str()).with_timeout(settings.timeout);
        let origin = settings.endpoint.origin().ascii_serialization();
        let exporter =
            exporter.with_http_client(CollectorClient::new(settings)).build().map_err(|cause| cause.to_string())?;
        let provider = SdkTracerProvider::builder().with_resource(resource()).with_batch_exporter(exporter).build();
        tracing::info!("sending traces to {origin}");
        Ok(Self { tracer: provider.tracer(NAME), provider })
    }

    /// The span of a whole request. With no valid `traceparent` from its caller, it begins a trace.
    pub(crate) fn of_request(&self, name: String, caller: Option<&str>) -> Span {
        self.span(name, SpanKind::Server, &context_of(caller))
    }

    /// The span of something that we ask of another party, under the span of our own that `request` names.
    pub(crate) fn of_step(&self, name: String, request: Option<&str>) -> Span {
        let named = context_of(request).span().span_context().clone();
        let ours = SpanContext::new(named.trace_id(), named.span_id(), named.trace_flags(), false, Default::default());
        self.span(name, SpanKind::Client, &Context::new().with_remote_span_context(ours))
    }

    fn span(&self, name: String, kind: SpanKind, parent: &Context) -> Span {
        Span::new(self.tracer.span_builder(name).with_kind(kind).start_with_context(&self.tracer, parent))
    }

    /// Sends the spans that still wait.
    pub(crate) async fn finish(&self) {
        let provider = self.provider.clone();
        let flushed = tokio::task::spawn_blocking(move || provider.shutdown_with_timeout(FLUSH_PATIENCE)).await;
        if !matches!(flushed, Ok(Ok(()))) {
            tracing::warn!("the last traces are lost: the collector did not take them in time");
        }
    }
}

fn context_of(traceparent: Option<&str>) -> Context {
    let carrier: HashMap<_, _> =
        traceparent.map(|text| ("traceparent".to_owned(), text.to_owned())).into_iter().collect();
    TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier)
}

/// What the variables say about this service comes before our defaults.
fn resource() -> Resource {
    let (detected, mut resource) = (Resource::builder().build(), Resource::builder());
    let given = |key| detected.get(&Key::from_static_str(key));
    if given("service.name").is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        resource = resource.with_service_name(NAME);
    }
    if given("service.version").is_none() {
        resource = resource.with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    }
    resource.build()
}

//! Whether to send traces, and where. The SDK reads the other `OTEL_*` variables by itself.

use std::time::Duration;

use url::Url;

/// The defaults of OpenTelemetry's specification.
const USUAL_COLLECTOR: &str = "http://localhost:4318";
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct ExportSettings {
    pub endpoint: Url,
    pub timeout: Duration,
}

impl ExportSettings {
    /// `None` if nothing asks for traces. The error never quotes the endpoint, which may hold a key.
    pub(super) fn from_environment() -> Result<Option<Self>, String> {
        let (endpoint, exporters) = (exporter_variable("ENDPOINT"), variable("OTEL_TRACES_EXPORTER"));
        let names = |wanted: &str| {
            exporters.iter().flat_map(|list| list.split(',')).any(|name| name.trim().eq_ignore_ascii_case(wanted))
        };
        let is_disabled = variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        if is_disabled || names("none") || endpoint.is_none() && exporters.is_none() {
            return Ok(None);
        }
        if exporters.is_some() && !names("otlp") {
            return Err("OTEL_TRACES_EXPORTER does not name `otlp`, which is the only exporter".into());
        }
        if let Some((name, _)) =
            exporter_variable("PROTOCOL").filter(|(_, it)| !it.eq_ignore_ascii_case("http/protobuf"))
        {
            return Err(format!("{name} must be http/protobuf, which a collector usually takes on port 4318"));
        }
        let (name, text) = endpoint.unwrap_or_else(|| (String::new(), USUAL_COLLECTOR.into()));
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut endpoint = url.ok_or_else(|| format!("{name} is not a URL such as {USUAL_COLLECTOR}"))?;
        if !name.contains("_TRACES_") {
            endpoint.set_path(&format!("{}/v1/traces", endpoint.path().trim_end_matches('/')));
        }
        let timeout = match exporter_variable("TIMEOUT") {
            Some((name, text)) => text.parse().map_err(|_| format!("{name} is not a whole number of milliseconds"))?,
            None => 0,
        };
        Ok(Some(Self { endpoint, timeout: if timeout == 0 { USUAL_TIMEOUT } else { Duration::from_millis(timeout) } }))
    }
}

/// The name and value of the variable for traces, or else of the one for every signal.
fn exporter_variable(setting: &str) -> Option<(String, String)> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{setting}"));
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

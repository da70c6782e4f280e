# Build from the repository's root: docker build -f examples/deploy/Dockerfile -t reeflex-mcp:0.3.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM debian:bookworm-slim
# curl is for health checks. A stdio upstream needs its own runtime added here.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-log-init --create-home --home-dir /var/lib/reeflex-mcp reeflex
COPY --from=build /installed/bin/reeflex-mcp /usr/local/bin/
USER 10001:10001
ENV REEFLEX_MCP_STATE_DIR=/var/lib/reeflex-mcp
EXPOSE 8000
ENTRYPOINT ["reeflex-mcp"]
CMD ["--config", "/etc/reeflex-mcp/reeflex-mcp.yaml", "--transport", "streamable-http", "--host", "0.0.0.0", "--log-format", "json"]

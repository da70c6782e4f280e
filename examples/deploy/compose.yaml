# nginx, three gateway replicas, one core and one MCP server. See README.md for the variables.
name: reeflex

x-reeflex: &reeflex
  build:
    context: ../..
    dockerfile: examples/deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-gateway: &gateway
  <<: *reeflex
  environment:
    AGENT_TOKEN: ${AGENT_TOKEN:?}
    REEFLEX_CORE_TOKEN: ${CORE_TOKEN:?}
    REEFLEX_MCP_ADMIN_TOKEN: ${ADMIN_TOKEN:?}
  # Responses to slow clients may wait in /tmp.
  volumes: ["./reeflex-mcp.yaml:/etc/reeflex-mcp/reeflex-mcp.yaml:ro", /tmp]
  networks: [front, decisions, upstreams]
  depends_on:
    core: { condition: service_healthy }
    tools: { condition: service_started }
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:8000/readyz"]
    interval: 5s
  # Longer than a call's time-out, so that calls in flight can finish.
  stop_grace_period: 45s

services:
  gateway:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    restart: unless-stopped
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    ports: ["127.0.0.1:8000:8080"]
    networks: [front]
    depends_on:
      gateway-1: { condition: service_healthy }
      gateway-2: { condition: service_healthy }
      gateway-3: { condition: service_healthy }

  gateway-1: *gateway
  gateway-2: *gateway
  gateway-3: *gateway

  # The bundled core. reeflex-core can take its place, on the same port and with the same variables.
  core:
    <<: *reeflex
    command: [core, --host, 0.0.0.0]
    environment:
      REEFLEX_AUTH_TOKEN: ${CORE_TOKEN:?}
      REEFLEX_RESOLVER_TOKENS: ${RESOLVER_TOKENS:?}
    volumes: ["core:/var/lib/reeflex-mcp"]
    networks: [decisions]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]
      interval: 5s

  # It publishes no port, and shares a network with the gateways alone.
  tools:
    image: ${TOOLS_IMAGE:?an MCP server that serves streamable HTTP on port 8000}
    restart: unless-stopped
    networks: [upstreams]

networks:
  front:
  upstreams:
  decisions: { internal: true }

volumes:
  core:

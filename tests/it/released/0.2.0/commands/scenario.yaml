# Every command and flag, the commands that need no config, and the exit codes of mistakes.
steps:
  - help: ""
  - {run: --version, says: ["reeflex-mcp "]}
  - {run: -V, says: ["reeflex-mcp "]}
  - {run: help holds, says: [approve]}
  - {run: demo}
  - {run: check, says: [PASS -- fail-closed verified]}
  - {run: schema, says: ['"$schema"', '"upstreams"']}
  - {run: completions bash, says: [complete -F]}
  - {run: completions zsh, says: ["#compdef reeflex-mcp"]}
  - {run: completions fish, says: [complete -c reeflex-mcp]}
  - {run: completions elvish, says: ["arg-completer[reeflex-mcp]"]}
  - {run: completions powershell, says: [Register-ArgumentCompleter]}
  - {run: audit keygen --json, type_only: [/json/signing_key, /json/public_key]}
  - {run: audit keygen, says: [_KEY=]}

  - {run: no-such-command}
  - {run: --no-such-flag}
  - {run: wrap}
  - {run: holds list --status unheard-of}
  - {run: setup --all --client cursor}
  - {run: "explain up__get_item --args '[1]'"}
  - {run: audit verify audit.jsonl --public-key short}

  - {run: "", says: ["FATAL:"]}
  - {run: tools}
  - {run: pin --check}
  - {run: audit report missing.jsonl}
  - {run: holds show 0000}
  - {run: restore}
  - {run: doctor}
  - {run: doctor --json}
  - {run: setup --non-interactive --core-url local}
  - {run: import absent --no-reload --core-url local}
  - {run: add neither --no-reload}

  - write:
      reeflex-mcp.yaml: |
        core: local
        upstreams: [{name: down, command: [./absent], target: {system: down, environment: dev}}]
  - {run: "", says: ["FATAL: refusing to boot --"]}
  - {run: --transport streamable-http --port 0}
  - {run: tools --json}
  - {run: pin --json}
  - {run: doctor --connect --json}

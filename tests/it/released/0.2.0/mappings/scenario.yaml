# Mappings that `mappings init` drafted, and one that uses every key.
env: {UP_URL: <REMOTE>}
before_the_upgrade:
  - tools: [get_item, create_item, delete_items, frobnicate, read_text_file, write_file]
  - write:
      reeflex-mcp.yaml: |
        mode: enforce
        core: local
        agent: {id: "agent:released", session_id: released}
        upstreams:
          - {name: up, url: "${UP_URL}", target: {system: up, environment: production}}
          - {name: fs, url: "${UP_URL}", target: {system: filesystem, environment: production}}
  - {run: mappings init up, says: [up.yaml]}
  - {run: mappings init fs, says: [filesystem.yaml]}
steps:
  - tools: [get_item, create_item, delete_items, frobnicate, read_text_file, write_file, list_news]
  - {run: tools --json}
  - {run: mappings init up}
  - {run: mappings init up --stdout --config reeflex-mcp.yaml, says: ["list_news:"]}

  - tools: [delete_files, delete_rows, refund, tip, postgres, mysql, sqlite, move, halt, bare]
  - write:
      reeflex-mcp.yaml: |
        mode: enforce
        core: <STAND_IN_CORE>
        mappings_dir: all
        agent: {id: "agent:released", session_id: released}
        upstreams: [{name: up, url: "${UP_URL}", inspect_sql: true, target: {system: up, environment: production}}]
      all/up.yaml: |
        version: 1
        magnitude: {from_arg: ids}
        tools:
          delete_files:
            verb: delete
            axes: {reversibility: irreversible, blast_radius: by_count, externality: internal}
            magnitude: {from_arg: files.path}
            when:
              - {arg: dry_run, equals: true, verb: read, axes: {reversibility: reversible}}
              - {arg: files.path, matches: "/etc/**", axes: {blast_radius: systemic}}
              - {arg: volume, in: [backups, ledger], axes: {blast_radius: broad}}
          delete_rows: {verb: update, axes: {reversibility: recoverable, blast_radius: scoped, externality: internal}}
          refund:
            verb: transact
            axes: {reversibility: irreversible, blast_radius: single, externality: outbound}
            amount: {from_arg: amount, currency_arg: currency, minor_units: true}
          tip:
            verb: emit
            axes: {reversibility: irreversible, blast_radius: single, externality: outbound}
            amount: {from_arg: amount, currency: EUR}
          postgres: {verb: delete, axes: &broad {blast_radius: broad, externality: internal}, sql: {from_arg: sql, dialect: postgres}}
          mysql: {verb: delete, axes: *broad, sql: {from_arg: params.sql, dialect: mysql}}
          sqlite: {verb: delete, axes: *broad, sql: {from_arg: sql, dialect: sqlite}}
          move: {verb: execute, axes: {externality: physical}, confirm: sure, cooldown_ms: 3600000}
          halt: {verb: execute, mode: observe}
          bare: {verb: create}
  - {run: tools --config reeflex-mcp.yaml --json}
  - run: >-
      explain up__delete_files --json --args '{"files": [{"path": "/a"}, {"path": "/b"}]}'
  - run: >-
      explain up__delete_files --json --args '{"files": [{"path": "/a"}], "dry_run": true}'
  - run: >-
      explain up__delete_files --json --args '{"files": [{"path": "/a/../etc/hosts"}]}'
  - run: >-
      explain up__delete_files --json --args '{"files": [{"path": "/a"}], "volume": "ledger"}'
  - run: >-
      explain delete_rows --json --config reeflex-mcp.yaml --args '{"ids": [1, 2, 3]}'
  - run: >-
      explain up__refund --json --args '{"amount": 1999, "currency": "eur"}'
  - run: explain up__refund --json
  - run: >-
      explain up__tip --json --args '{"amount": "2.50"}'
  - run: >-
      explain up__postgres --json --args '{"sql": "DELETE FROM orders"}'
  - run: >-
      explain up__mysql --json --args '{"params": {"sql": "SELECT `id` FROM orders"}}'
  - run: >-
      explain up__sqlite --json --args '{"sql": "INSERT INTO orders VALUES (1)"}'
  - {launch: ""}
  - {call: up__move, with: {}}
  - {call: up__move, with: {sure: true}}
  - {call: up__move, with: {sure: true}}
  - core_answers: {decision: deny}
  - {call: up__bare, with: {}}
  - {call: up__halt, with: {}, may_differ: {/result/_meta/decision_id: Such a call does not wait long for core.}}

# Database clients, and tools that migrate a schema. SQL that a line shows is inspected; a file of SQL is not.
# README.md describes the format.

psql pgcli:
  does: read
  stdin: postgres
  values:
    postgres: -c --command
    url: -h --host
    text: -p --port -U --username -d --dbname -v --set -F -P
    read: -f --file
    write: -o --output -L
  when: [{has: "-f --file -o=|* --output=|*", does: unreadable}]
mysql mariadb mycli:
  does: read
  stdin: mysql
  values: {mysql: -e --execute --init-command, url: -h --host, text: -P --port -u --user -D --database -S, suffix: -p, line: --pager, write: --tee}
sqlite3 litecli: {does: read, style: long, operands: read sqlite, stdin: sqlite, values: {sqlite: -cmd, text: -separator, script: -init}}
duckdb:
  does: read
  style: long
  operands: list duckdb
  stdin: duckdb
  values: {duckdb: -c -s -cmd}
  when: [{has: -f -init, does: unreadable}]
clickhouse-client clickhouse-local clickhouse:
  does: read
  stdin: clickhouse
  values: {clickhouse: -q --query}
  when: [{has: --queries-file server install, does: unreadable}]
sqlcmd: {does: read, stdin: mssql, values: {mssql: -Q -q, text: -S -U -P -d, write: -o}, when: [{has: -i, does: unreadable}]}
snowsql: {does: read, stdin: snowflake, values: {snowflake: -q --query}, when: [{has: -f --filename, does: unreadable}]}
bq:
  does: deploys
  traits: [shared_options]
  dry_run: --dry_run
  values: {text: --project_id --location --format -n --max_rows}
  commands:
    ls show head version: read
    query: {does: read, operands: bigquery, stdin: bigquery, when: [{has: --destination_table --replace, does: deploys}]}
    rm: destroys
    load extract: sends_data
mongosh mongo: {does: read, operands: text, stdin: code, values: {code: --eval}, when: [{has: -f --file *.js, does: unreadable}]}
cqlsh cypher-shell influx sqlplus: unreadable
redis-cli valkey-cli:
  does: work
  in_production: deploys
  stdin: block
  values: {url: -h -u, text: -p -a -n -r -i --user --pass --pattern, list: --cacert --cert --key}
  when: [{has: --scan --bigkeys --stat --latency --memkeys, at_most: 0, does: read}, {has: --eval --pipe, does: unreadable}]
  commands:
    ? ping info get mget keys scan type ttl pttl exists dbsize strlen hget hmget hgetall hkeys hvals hlen hscan llen lrange
      lindex smembers scard sismember sscan zrange zrevrange zrangebyscore zcard zscore xlen xrange xrevrange xinfo monitor
      time role lastsave object
    : read
    config client memory slowlog cluster acl:
      does: system
      commands: {get list usage stats info nodes len whoami: {does: read, when: [{has: requirepass masterauth, does: credentials}]}}
    del unlink: {when: [{has: $, does: destroys}]}
    flushall flushdb: destroys
    eval evalsha fcall module script: unreadable
    shutdown replicaof slaveof debug migrate: system

pg_isready: read
pg_dump pg_dumpall mysqldump mariadb-dump mongodump mongoexport:
  does: work
  values: {write: -f --file --result-file --out -o, text: -h -p -U -d -t -u}
createdb initdb pg_ctl pg_ctlcluster postgres pgbench vacuumdb reindexdb redis-server mongod mysqld: {does: work, in_production: deploys}
pg_restore mongorestore mongoimport:
  does: work
  in_production: deploys
  when: [{has: -l --list, does: read}, {has: -c --clean --drop, does: destroys}]
dropdb dropuser pg_resetwal pg_dropcluster: destroys
createuser: privilege
mysqladmin: {does: system, values: {text: -u -h -P, suffix: -p}, commands: {ping status processlist version variables: read, drop: destroys}}
kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh kafka-configs kafka-configs.sh:
  does: deploys
  when: [{has: --list --describe, lacks: --delete --alter --execute, does: read}, {has: --delete, does: destroys}]
kafka-console-consumer kafka-console-consumer.sh: work
rabbitmqctl: {does: deploys, commands: {list_* status cluster_status: read, purge_* delete_* reset: destroys}}

prisma drizzle-kit knex sequelize sequelize-cli typeorm alembic flyway liquibase diesel sqlx goose dbmate atlas migrate:
  does: work
  in_production: deploys
  traits: [groups, shared_options]
  when: [{has: --force-reset --accept-data-loss, does: destroys}]
  commands:
    status *:status current history heads show info validate version: read
    generate format revision: work
    deploy: deploys
    execute query: unreadable
    reset drop *:drop clean drop-all dropall *:undo:all: destroys
    downgrade: {when: [{has: base, does: destroys}]}
rails:
  does: work
  operands: task text
  in_production: deploys
  commands:
    routes about stats db:migrate:status db:version: read
    test generate g new destroy d server s assets:*: work
    runner r: {operands: perl text, values: {text: -e}}
    console c dbconsole: {stdin: perl}
    credentials:* secrets:*: credentials
    db:schema:load: destroys
django-admin flask: {does: work, operands: task, in_production: deploys}
dbt:
  does: work
  in_production: deploys
  commands: {ls list debug: read, compile parse deps docs test clean: work, run-operation: {operands: task text}}
airflow dagster prefect mlflow dvc:
  does: work
  in_production: deploys
  traits: [groups]
  commands: {list list-* ls status show info version diff state: read, delete reset gc destroy clean wipe: destroys, deploy: deploys}
spark-submit: {does: work, in_production: deploys}

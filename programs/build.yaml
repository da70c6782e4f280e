# Interpreters, and tools that build, test and format. A project's own script or task is judged by its name.
# README.md describes the format.

python python2 python3 python3.* py pypy pypy3 ipython:
  does: work
  operands: script
  stdin: code
  values: {code: -c, tool: -m, text: -W -X}
  when: [{has: -c, operands: text}, {has: -m, does: read}, {has: -V, at_most: 0, does: read}]
node nodejs tsx ts-node vite-node babel-node:
  does: work
  operands: script
  stdin: code
  values: {code: -e --eval -p --print, list: -r --require --import --loader --env-file}
  when: [{has: -e --eval -p --print, operands: text}, {has: -v, at_most: 0, does: read}, {has: --test --check, operands: list}]
nodemon: {does: work, operands: script, values: {line: -x --exec, text: -e -w --watch}}
deno:
  does: work
  operands: script
  commands:
    run: {operands: script, stdin: code, when: [{has: "npm:* jsr:*", does: fetched_code}]}
    eval: {operands: code text}
    task: {operands: task text}
    info doc: read
    test fmt lint check bench compile cache add install: work
    publish: {does: publishes, dry_run: --dry-run}
    deploy: deploys
perl:
  does: work
  operands: script
  stdin: perl
  values: {perl: -e -E, suffix: -i, text: -I -M -F}
  when: &one_liner
    - {has: -e -E, operands: read}
    - {has: -i, and: -e -E, operands: write}
    - {has: -v, at_most: 0, lacks: -e -E, does: read}
ruby: {does: work, operands: script, stdin: perl, values: {perl: -e, suffix: -i, text: -I -r}, when: *one_liner}
php:
  does: work
  operands: script
  stdin: perl
  values: {perl: -r, text: -d -S -t}
  when: [{has: -v -m -i --ini, at_most: 0, lacks: -r, does: read}, {has: -l, lacks: -r, does: read, operands: list}]
lua luajit rscript r julia elixir tclsh groovy scala kotlin racket guile irb:
  does: work
  operands: script
  stdin: code
  values: {code: -e --eval}
java:
  does: work
  style: long
  operands: script
  values: {text: -cp -classpath -p -m, script: -jar}
  when: [{has: -version, at_most: 0, does: read}]
jupyter jupyter-lab jupyter-notebook papermill jupytext quarto streamlit marimo:
  does: work
  commands: {kernelspec: {commands: {list: read}}, publish: publishes}

make gmake:
  does: work
  operands: task
  here: write
  dry_run: -n --dry-run --just-print
  values: {folder: -C --directory, list: -f --file, text: -I -o -W, suffix: -j, line: --eval -E}
  when: [{has: -f=- -f=/dev/stdin --file=-, does: unreadable}]
just task rake invoke inv mage gulp grunt poe nps run-s run-p npm-run-all earthly moon:
  does: work
  operands: task
  here: write
  values: {list: -f --justfile --taskfile}
  when:
    - {has: -l --list -T --tasks --list-all, at_most: 0, does: read, here: list}
    - {has: --summary, does: read, here: list, operands: text}
turbo nx: {does: work, operands: task, here: write, values: {text: -F --filter -p --projects, task: -t --target}, commands: {reset: work}}
mvn mvnw:
  does: work
  operands: task
  here: write
  values: {text: -pl -P -D -T -rf, list: -f -s}
  when: [{has: -v, at_most: 0, does: read, here: list}, {has: "flyway:clean liquibase:dropall", does: destroys}]
gradle gradlew sbt ant lein mill:
  does: work
  operands: task
  here: write
  values: {text: --tests -x -P -D --configuration, folder: -p --project-dir}
  when: [{has: -v, at_most: 0, does: read, here: list}, {has: flywayclean, does: destroys}]
bazel bazelisk buck2 pants: {does: work, commands: {query cquery aquery info version: read, run: {operands: task text}}}
cargo cross:
  does: work
  here: write
  operands: task_or_tool
  flags: +* -q --quiet --locked --offline -V -v
  when: [{has: -V --list, at_most: 0, does: read, here: list}]
  commands:
    tree metadata search version info pkgid locate-project help outdated: read
    build b check c test t bench clippy doc fix clean nextest add remove update fetch new init vendor: {here: write}
    llvm-cov tarpaulin miri flamegraph: {here: write}
    fmt: {here: write, when: [{has: "--check ?-check", does: read, here: list}]}
    run r: {here: write, values: {task: --bin --example, text: -p --package --features}}
    install: {does: share, when: [{has: --git, does: share fetched_code}]}
    uninstall: {when: [{has: "reeflex-mcp*", does: gateway}]}
    # Its dry run still builds the package.
    publish: {does: publishes, flags: --allow-dirty, when: [{has: --dry-run -n, does: work}]}
    yank owner: publishes
    login logout: credentials
    watch: {values: {line: -s --shell, task: -x --exec}}
rustup: {does: work, commands: {show which check: read, run: {operands: text tool}, toolchain target component: {commands: {list: read}}}}
go:
  does: work
  style: long
  here: write
  traits: [shared_options]
  values: {write: -o, line: -exec -toolexec -vettool, folder: -C, text: -run -bench -tags -ldflags -count -timeout}
  commands:
    version list doc help: read
    env: {does: read, when: [{has: -w -u, does: work}]}
    mod: {here: write, commands: {graph why verify: read}}
    run: {operands: script, when: [{has: "*.*/*@*", does: fetched_code}]}
dotnet:
  does: work
  here: write
  when: [{has: --info --list-sdks --list-runtimes, at_most: 0, does: read, here: list}]
  commands:
    list: read
    sln tool workload: {commands: {list: read}}
    nuget: {commands: {push delete: publishes, list: read}}
    user-secrets: credentials
    ef:
      in_production: deploys
      commands: {database: {commands: {drop: destroys, update: {when: [{has: "0", does: destroys}]}}}, migrations: {commands: {list: read}}}
msbuild: {does: work, here: write}
swift dart flutter mix cabal stack zig nimble crystal dune rebar3 elm gleam:
  does: work
  operands: task text
  commands:
    doctor devices version help: read
    pub hex package: {commands: {publish: {does: publishes, dry_run: --dry-run}, deps outdated describe show-dependencies: read}}
    ecto.drop ecto.reset: destroys
    hex.publish: publishes
xcodebuild:
  does: work
  style: long
  values: {text: -project -workspace -scheme}
  when: [{has: -list -version -showsdks -showBuildSettings -showdestinations, at_most: 0, does: read}]
xcrun: {does: read, operands: tool, values: {text: --sdk -f --find}}
simctl: {does: work, commands: {list: read, erase delete: destroys}}
xcode-select: {does: system, when: [{has: -p --print-path, does: read}]}
codesign: {does: work, operands: list, when: [{has: -d -v --display --verify, lacks: -s --sign --remove-signature, does: read}]}
getprop dumpsys: read
altool notarytool: publishes
fastlane: {does: work, operands: task, when: [{has: beta pilot deliver supply testflight appstore match, does: publishes}]}
expo eas react-native ionic: {does: work, commands: {publish submit update: publishes, credentials: credentials}}
adb:
  does: work
  values: {text: -s}
  commands:
    devices version: read
    logcat: {does: read, when: [{has: -c --clear -f, does: work}]}
    shell: {does: read, operands: remote_lines}
    root: privilege

cc c++ gcc g++ clang clang++ rustc javac kotlinc swiftc gfortran nvcc ghc as ld ar protoc tsc tsgo vue-tsc esbuild swc babel:
  does: work
  operands: list
  values: {write: -o --outfile --outDir --out-dir, text: -I -L -l -D -p --project}
  when: [{has: -v -V -version, at_most: 0, does: read}, {has: --explain, does: read}, {has: -wrapper, does: unreadable}]
cmake: {does: work, here: write, values: {command: -E, task: --target -t}}
pkg-config llvm-config: read
gdb lldb: {does: work, style: long, when: [{has: "-ex=shell* -ex=!* -ex=python* -p", does: unreadable}]}
? ninja meson scons ctest autoconf automake autoreconf configure libtool ccache perf dlv air buf sqlc mockgen mockery swag
  wasm-pack trunk vite webpack rollup parcel tsup next nuxt nuxi astro remix svelte-kit ng vue-cli-service nest gatsby
  react-scripts storybook tailwindcss postcss sass lessc hugo jekyll mkdocs sphinx-build mdbook docusaurus eleventy doxygen
  typedoc graphql-codegen openapi-generator openapi-typescript shadcn create-vite create-next-app create-react-app
  electron electron-builder tauri pyinstaller cython uvicorn gunicorn hypercorn daphne fastapi celery puma rackup serve
  http-server live-server json-server wait-on act tilt xcodegen emulator
: does: work
  here: write
  when: [{has: deploy gh-deploy publish --publish=always, does: publishes}, {has: purge, does: destroys}]
tox nox: {does: work, here: write, values: {task: -e -s --session}}
# Packages that are run by a name with a scope.
? "@angular/cli @biomejs/biome @changesets/cli @nestjs/cli @playwright/test @redocly/cli @tailwindcss/cli @vue/cli
  @11ty/eleventy @graphql-codegen/cli @mermaid-js/mermaid-cli @next/codemod @tauri-apps/cli"
: work
? pytest py.test unittest coverage behave jest vitest mocha ava jasmine karma playwright cypress c8 nyc rspec
  cucumber phpunit pest gotestsum ginkgo bats k6 locust newman lighthouse
: {does: work, here: write}
? eslint stylelint biome oxlint tslint knip depcheck madge svelte-check markdownlint markdownlint-cli2 mypy pyright
  basedpyright ty pylint flake8 pycodestyle pydocstyle pyflakes bandit vulture radon golangci-lint staticcheck govulncheck
  gosec rubocop standardrb brakeman phpstan psalm phpcs ktlint detekt checkstyle swiftlint clang-tidy cppcheck semgrep
  trivy grype syft snyk gitleaks checkov tflint tfsec sqlfluff codespell cspell typos vale ansible-lint cfn-lint spectral
: {does: work, operands: list}
shellcheck hadolint yamllint actionlint jsonlint kubeconform kubeval: {does: read, operands: list}
prettier gofmt goimports gofumpt shfmt:
  {does: work, operands: write, when: [{has: --check --diff -l -d, lacks: -w --write, does: read, operands: list}]}
# To most of these, `-l` is the length of a line.
? black isort autopep8 yapf autoflake pyupgrade rustfmt clang-format stylua taplo dprint swiftformat php-cs-fixer phpcbf
  pint nbstripout doctoc
: &formatter
  does: work
  operands: write
  when: [{has: --check --check-only --diff, lacks: -w --write -i --in-place --fix --add-noqa, does: read, operands: list}]
ruff: {does: work, commands: {check format: *formatter, rule version: read}}
? pio platformio arduino-cli idf.py west forge hardhat truffle anchor nim odin ocamlfind cmake-format bear
  buildifier gazelle wasmtime emcc godot unity snakemake nextflow kedro great_expectations sqlmesh
: does: work
  operands: task text

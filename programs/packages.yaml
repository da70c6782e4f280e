# Package managers. Installing a project's dependencies is ordinary work. README.md describes the format.

npm:
  does: work
  traits: [shared_options]
  flags: -g --global -s --silent -y --yes -v --workspaces --if-present
  values: {folder: --prefix -C, text: -w --workspace --registry --tag --access --loglevel --omit --otp, line: --script-shell}
  when: [{has: -v, at_most: 0, does: read}]
  commands:
    ? &looks ls list ll la view info show outdated why explain search root prefix bin fund help whoami ping licenses
      query
    : read
    audit: {does: read, when: [{has: fix --fix, does: share}]}
    ? &installs install i add ci update up upgrade
    : &install
      does: share
      here: write
      dry_run: --dry-run
      when: [{has: "http://* https://* git+* git://* github:*", does: share fetched_code}]
    uninstall un remove rm r: &uninstall {when: [{has: "reeflex-mcp* reeflex_mcp*", does: gateway}]}
    run run-script rum: &run {operands: task text, here: write, when: [{at_most: 0, does: read, here: list}]}
    explore: {operands: text lines}
    # It fetches and runs the package `create-NAME`.
    init create: &create
      here: write
      when: [{at_least: 1, lacks: vite vite@* next-app next-app@* react-app vue vue@* astro astro@* playwright playwright@*, does: fetched_code}]
    test t start stop restart: {here: write}
    exec x: &fetches {operands: package, does: work, values: {line: -c --call, text: -p --package}}
    version: {does: work, when: [{at_most: 0, does: read}]}
    pack: {dry_run: --dry-run}
    # npm takes any start of a command's name.
    pu*: {does: publishes, dry_run: --dry-run}
    unp* dep*: publishes destroys
    dist-tag dist-tags owner access team org: {does: publishes, commands: {ls list: read}}
    login adduser logout token: credentials
    config c get set pkg: &config
      when: [{has: "*_auth* *token* *password*", does: credentials}]
      commands:
        get list ls: {does: read, when: [{has: "*_auth* *token* *password*", does: credentials}]}
pnpm yarn bun:
  does: work
  operands: task_or_tool
  here: write
  traits: [shared_options]
  flags: -r --recursive -w --workspace-root -g --global -s --silent -v --frozen-lockfile --parallel
  values: {folder: -C --dir --cwd, text: -F --filter --registry --tag --access, code: -e --eval}
  when: [{has: -v, at_most: 0, does: read, here: list}]
  commands:
    *looks : read
    audit: {does: read, when: [{has: --fix, does: share}]}
    *installs : *install
    remove rm uninstall link unlink prune dedupe store cache pm init rebuild pack version global: work
    create: *create
    run: *run
    exec: {does: read, operands: tool}
    dlx x: *fetches
    workspace: {operands: text task_or_tool}
    publish: {does: publishes, dry_run: --dry-run}
    npm: {does: publishes, commands: {info audit whoami: read}}
    login logout: credentials
    config: *config
npx pnpx bunx:
  does: work
  operands: package
  flags: -y --yes --no --no-install -q --quiet --bun
  values: {line: -c --call, text: -p --package -w --workspace}
  when: [{has: -p --package, does: fetched_code}]
? corepack nvm fnm volta n pyenv rbenv jenv sdk tfenv virtualenv venv ensurepip pip-compile pip-sync pipreqs ncu
  npm-check-updates
: {does: work, commands: {ls list ls-remote current version versions which: read, exec: {operands: tool}}}
asdf mise rtx:
  does: work
  commands:
    ls list current which where doctor: read
    exec x: {operands: tool, flags: "*@*", values: {line: -c --command}}
    run: {operands: task text}

pip pip3 pip3.*: &pip
  does: work
  when: [{has: -V, does: read}]
  commands:
    list show freeze check index inspect debug help tree: read
    config cache: {commands: {list get dir info: read}}
    uninstall: *uninstall
    install download sync:
      does: share
      here: write
      dry_run: --dry-run
      values: {list: -r --requirement -c --constraint -e --editable, write_tree: -t --target, text: -i --index-url -f}
      when:
        - {has: "http://* https://* git+*", does: share fetched_code}
        - {has: --break-system-packages, does: share system}
pipdeptree pip-audit pip-licenses: {does: read, when: [{has: --fix, does: work}]}
uv:
  does: work
  traits: [shared_options]
  values: {folder: --directory --project, text: -p --python --with --extra --group --package --from, list: --env-file}
  when: [{has: -V, at_most: 0, does: read}]
  commands:
    tree help: read
    version: {when: [{at_most: 0, lacks: --bump, does: read}]}
    pip: *pip
    add sync lock: *install
    python: {commands: {list find dir: read}}
    run: {operands: tool, stdin: code, values: {tool: -m --module}}
    tool: {commands: {list dir: read, run: *fetches, install uninstall upgrade: *uninstall}}
    publish: {does: publishes, dry_run: --dry-run}
uvx:
  does: work
  operands: package
  values: {text: --from --with -p --python}
  when: [{has: "--from=*://*", does: fetched_code}]
pipx: {does: work, commands: {list: read, run: *fetches, install: *install, uninstall upgrade reinstall: *uninstall}}
poetry pdm hatch pipenv rye pixi flit:
  does: work
  commands:
    show list check graph search about info: read
    env: {commands: {info list show: read}}
    add install update: *install
    run: {does: read, operands: tool}
    publish: {does: publishes, dry_run: --dry-run}
    config: *config
twine: {does: publishes, commands: {check: read}}
conda mamba micromamba:
  does: work
  commands:
    list info search: read
    env: {commands: {list export: {does: read, values: {write: -f --file}}}}
    run: {operands: tool, values: {text: -n --name -p --prefix}}
    init: startup_file

gem: {does: work, commands: {list info search which env contents outdated: read, push yank owner: publishes, signin: credentials}}
bundle bundler:
  does: work
  commands: {list show info outdated check version: read, exec: {does: read, operands: tool}, install add update: *install}
composer:
  does: work
  operands: task text
  commands:
    show info outdated why why-not depends validate licenses audit diagnose search: read
    install update require remove dump-autoload: *install
    run run-script: *run
    exec: {operands: tool}
pod: {does: work, commands: {list search outdated env: read, trunk repo: publishes}}
nuget: {does: work, commands: {list search: read, push delete: publishes}}
cpan cpanm luarocks opam vcpkg conan carthage: {does: work, commands: {list search info: read, upload publish: publishes}}

brew:
  does: work
  commands:
    list ls info search outdated doctor config deps uses leaves desc: read
    services: {commands: {list info: read}}
    tap: fetched_code
  when: [{has: --prefix --cellar --cache --repository, at_most: 1, does: read}]
apt apt-get aptitude:
  does: system
  dry_run: -s --simulate --dry-run
  traits: [shared_options]
  commands: &asks {list search show info policy depends rdepends provides check-update repolist version changelog: read}
# To some of these, `-s` names a source.
dnf yum zypper apk snap flatpak port winget choco scoop: {does: system, dry_run: --simulate --dry-run, traits: [shared_options], commands: *asks}
apt-cache dpkg-query apt-file: read
dpkg rpm:
  does: system
  when:
    - has: -l -L -s -S -q --list --listfiles --status --search --print-architecture
      lacks: -i -e -U -r -P -E --install --remove --purge --erase --pipe --eval
      does: read
pacman: {does: system, when: [{has: -Q, does: read}]}
add-apt-repository apt-key: system fetched_code
nix nix-shell nix-env nix-build: {does: work, values: {line: --run, tool: -c --command}, commands: {search: read, run: fetched_code}}

semantic-release release-it np gh-pages: {does: publishes, dry_run: --dry-run}
changeset lerna vsce ovsx goreleaser maturin:
  does: work
  operands: task text
  commands:
    status list ls changed check: read
    publish unpublish upload: publishes
    release: {does: publishes, when: [{has: --snapshot, does: work}]}
huggingface-cli hf: {does: publishes, commands: {download: share, whoami env scan-cache version: read, login auth: credentials}}
ollama: {does: work, commands: {list ls ps show: read, push: publishes}}

# Version control, and the clients of code hosts. README.md describes the format.

git:
  does: unknown_program
  flags: --no-pager -P -p --paginate --no-optional-locks --literal-pathspecs --bare --no-replace-objects -v --version
  values: {folder: -C --work-tree, setting: -c --config-env, list: --git-dir, text: --namespace}
  when: [{at_most: 0, does: read}, {has: --exec-path --config-env -c=remote.* -c=url.*, does: unreadable}]
  commands:
    merge-base describe name-rev: {does: read, prints: word}
    ? status rev-list for-each-ref show-ref show-branch ls-tree count-objects cherry var
      check-ignore check-attr check-ref-format verify-commit verify-tag verify-pack version help shortlog patch-id
      merge-tree
    : read
    rev-parse: {does: read, prints: word, when: [{has: --show-toplevel, prints: folder}]}
    ls-files: {does: read, prints: paths}
    fsck: {does: read, when: [{has: --lost-found, does: work}]}
    log whatchanged range-diff diff-tree diff-index diff-files:
      does: read
      values: &shown
        write: --output
        member: -L
        text: -n -S -G -U --grep --author --since --until --format --pretty --max-count --diff-filter
      when: [{has: -p -u --patch, operands: member}]
    diff:
      does: read
      operands: member
      values: *shown
      when:
        - {has: --stat --name-only --name-status --quiet, lacks: -p -u --patch, operands: text}
        - {has: --no-index, operands: read_tree}
        - {has: --name-only, prints: paths}
    show cat-file:
      does: read
      operands: member
      values: *shown
    blame annotate: {does: read, operands: read, values: {text: -L, read: --contents}}
    grep:
      does: read
      operands: pattern member
      values: {text: -e -A -B -C, read: -f}
      when:
        - {has: -O --open-files-in-pager, does: unreadable}
        - {has: -e -f, operands: member}
        - {has: --no-index, operands: pattern read_tree}
    ls-remote: {does: fetch, values: {line: --upload-pack}, when: [{has: "ext::*", does: unreadable}]}
    archive format-patch bundle: {does: work, values: {write: -o --output --output-directory, line: --exec}}
    hash-object: {does: read, operands: list, when: [{has: -w, does: work}]}
    symbolic-ref: {does: work, prints: word, when: [{at_most: 1, lacks: -d --delete, does: read}]}

    add stage: {does: work, operands: member, here: write, dry_run: -n --dry-run}
    commit:
      does: work
      here: write
      dry_run: --dry-run
      values: {text: -m --message --author --date -C -c --fixup --trailer, read: -F --file}
    ? merge cherry-pick revert am rerere maintenance repack pack-refs update-index write-tree commit-tree mergetool
    : {does: work, here: write, values: {text: -m --message -s -X}}
    notes sparse-checkout: {does: work, here: write, values: {text: -m --message}, commands: {list show: read}}
    read-tree: {does: work, here: write, when: [{has: -u, and: --reset, does: destroys}]}
    init: {does: work, operands: write, values: {text: -b --initial-branch}}
    apply: {does: work, operands: read, here: write, when: [{has: --check --stat --numstat, lacks: --apply, does: read, here: list}]}
    rebase: {does: work, here: write, values: {line: -x --exec, text: --onto -X}, when: [{has: --root, does: rewrites_history}]}
    bisect: {does: work, commands: {run: {operands: tool}, log view visualize: read}}
    difftool: {does: work, values: {line: -x --extcmd}}
    mv: {does: work, operands: move... target, dry_run: -n --dry-run}
    # Without force it refuses a file whose contents are not in a commit.
    rm:
      does: work
      operands: write
      dry_run: -n --dry-run
      when: [{has: -f --force, operands: delete_tree}, {has: --cached, operands: text}]
    switch: {does: work, here: write, when: [{has: -f --force --discard-changes, does: destroys}]}
    checkout:
      does: work
      here: write
      values: {text: -b -B --orphan}
      when:
        - {has: --, operands: write}
        - {has: -f --force, does: destroys}
        - {has: ". ./ .. :/ */", lacks: --ours --theirs, does: destroys}
    restore:
      does: work
      operands: write
      values: {text: -s --source}
      when:
        - {has: ". ./ .. :/ */", lacks: --staged -S, does: destroys}
        - {has: ". ./ .. :/ */", and: --worktree -W, does: destroys}
        - {has: --staged -S, lacks: --worktree -W, operands: text}
    reset: {does: work, here: write, when: [{has: --hard, does: destroys}]}
    clean: {does: destroys, dry_run: -n --dry-run, values: {text: -e --exclude}}
    stash: {does: work, values: {text: -m}, commands: {list show: read, clear: destroys}}
    branch:
      does: work
      values: {text: --contains --no-contains --merged --no-merged --sort --format --points-at}
      when:
        - at_most: 0
          lacks: -d -D -m -M -c -C -u --delete --move --set-upstream-to --unset-upstream --edit-description
          does: read
        - {has: -l --list, lacks: -d -D -m -M -c -C --delete, does: read}
        - {has: --show-current, prints: word}
        - {has: -D, does: destroys}
        - {has: -d --delete, and: -f --force, does: destroys}
    tag:
      does: work
      values: {text: -m --message --sort --contains --points-at --format --merged}
      when: [{at_most: 0, does: read}, {has: -l --list -v --verify, lacks: -d --delete, does: read}]
    worktree:
      does: work
      commands:
        list: read
        add: {operands: write text, values: {text: -b -B}}
        remove: {when: [{has: -f --force, operands: delete_tree}]}
    reflog: {does: read, commands: {write: work, expire delete drop: {does: destroys, dry_run: -n --dry-run}}}
    gc: {does: work, when: [{has: --prune=now --prune=all, does: destroys}]}
    prune: {does: destroys, dry_run: -n --dry-run}
    update-ref: {does: work, when: [{has: -d, does: destroys}]}
    filter-branch filter-repo replace: {does: rewrites_history, dry_run: --dry-run}
    config:
      does: work
      values: {list: -f --file, text: --type}
      when:
        - {has: &asks --get --get-all --get-regexp -l --list get list, does: read}
        - {at_most: 1, lacks: --unset --unset-all -e --edit edit --remove-section, does: read}
        - {has: --global --system, lacks: *asks, at_least: 2, does: startup_file}
        - has: "alias.* core.hookspath core.sshcommand core.fsmonitor core.pager core.editor credential.* *.insteadof
            include* filter.* *.uploadpack *.receivepack *.mirror *.program *.external *.textconv *.driver http.sslverify"
          lacks: *asks
          at_least: 2
          does: startup_file
    credential credential-*: credentials
    remote:
      does: read
      commands:
        show get-url: read
        add remove rm rename prune update set-head set-branches set-url: work
    submodule:
      does: share
      when: [{at_most: 0, does: read}]
      commands: {status summary: read, foreach: {does: read, operands: lines}, deinit: {when: [{has: -f --force, does: destroys}]}}
    lfs: {does: share, commands: {ls-files status env version locks: read, migrate: rewrites_history}}
    clone:
      does: share
      operands: source write_tree
      values: {text: -b --branch --depth --filter -o -j, line: -u --upload-pack, setting: -c --config}
      when: [{has: "ext::*", does: unreadable}, {at_most: 1, here: write}]
    fetch pull:
      does: share
      here: write
      values: {line: --upload-pack, text: --depth}
      when: [{has: "ext::*", does: unreadable}, {has: --dry-run, does: fetch, here: list}]
    push:
      does: share
      dry_run: -n --dry-run
      flags: -u --set-upstream --verbose --no-verify
      values: {text: -o --push-option, line: --receive-pack --exec}
      when:
        - {has: -f --force --force-with-lease --mirror +*, does: share rewrites_history}
        - {has: "-d --delete --prune :*", does: share destroys}
        - has: "main master trunk develop production prod *:main *:master *:trunk *:develop *:production *:prod
            *heads/main *heads/master *heads/? +main +master --all --branches"
          does: share default_branch
        # With no branch named, it pushes whichever is checked out.
        - {at_most: 1, lacks: -u --set-upstream --tags, does: share default_branch}
        - {has: head @ $, lacks: -u --set-upstream, does: share default_branch}
        - {has: "--tags --follow-tags v?.* v??.* *refs/tags/*", does: share publishes}
        - {has: "heroku dokku *:gh-pages gh-pages", does: share deploys}
        - {has: "*://* *@*:*", does: share sends_data, operands: url text}
    subtree: {does: work, commands: {push: publishes}}
    send-email: mail
    daemon instaweb: sends_data
git-filter-repo bfg: rewrites_history
tig gitk: read
hg sl jj svn:
  does: work
  traits: [shared_options]
  when: [{has: --config --config-option --config-toml --diff-cmd --tool, does: unreadable}]
  commands:
    git: {commands: {push: publishes}}
    status st log diff show cat blame annotate info list ls summary: read
    push: publishes
    delete del rm remove: {when: [{has: "*://*", does: destroys}]}
    purge strip revert: destroys
pre-commit lefthook husky lint-staged commitlint: work

gh glab:
  does: publishes
  traits: [shared_options]
  values:
    printed: -t --title -b --body
    text: -R --repo -q --jq --json -L --limit -l --label -B --base -H --head -s --state -m
    send: --notes-file
    read: -F --body-file
  when: [{at_most: 0, does: read}]
  commands:
    search status version help browse: read
    auth:
      does: credentials
      commands: {status: {does: read, when: [{has: -t --show-token, does: credentials}]}}
    pr mr:
      does: share
      commands:
        list ls view diff checks status: read
        merge: share default_branch
    issue label project incident:
      does: share
      commands: {list ls view status item-list field-list: read, delete transfer: destroys}
    run ci pipeline job:
      does: ci_workflow
      commands: {list ls view watch status trace lint get: read, download cancel rerun retry: share, delete: destroys}
    workflow: {does: ci_workflow, commands: {list view: read}}
    release:
      commands: {list ls view: read, download: share, delete delete-asset: destroys}
    gist snippet: {operands: send, commands: {list view: read, clone: share, delete: destroys}}
    repo:
      does: privilege
      commands:
        list view: read
        clone fork sync set-default: {does: share, when: [{has: --force, does: rewrites_history}]}
        create: {does: share, when: [{has: --public --push, does: publishes}]}
        delete archive: destroys
    secret variable ssh-key gpg-key deploy-key: {does: credentials, commands: {list ls: read}}
    codespace: {does: work, commands: {list view: read, ssh: unreadable, delete: destroys}}
    cache org ruleset config alias: {does: work, commands: {list ls view get check: read, set import: unreadable}}
    extension: {does: fetched_code, commands: {list: read}}
    api:
      does: read
      values: {text: -X --method -f --raw-field --template -p, data: -F --field, send: --input}
      when:
        - {has: -f -F --field --raw-field, lacks: -X=get --method=get graphql, does: share sends_data}
        - {has: graphql, and: -f=*mutation* -F=*mutation* --raw-field=*mutation* --field=*mutation*, does: share sends_data}
        # A computed query is `**`, and no real one is that short.
        - {has: graphql, and: "-f=query=?? -F=query=?? --raw-field=query=??", does: share unreadable}
        - {has: -X=p* --method=p*, does: share sends_data}
        - {has: -X=delete --method=delete, does: share destroys}

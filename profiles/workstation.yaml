# For a person's own machine: routine work runs, and a person is asked before what cannot be undone or reaches others.
# docs/reference/rules.md says how rules match, and docs/reference/classification.md what each fact means.

# These come before your own rules, and nothing lifts them.
always:
  - name: protect-gateway
    facts: [gateway]
    then: deny
    message: An agent may not change or control the gateway, or a client's list of servers. Ask a person to do it.

# These come before your own rules too. Only an `allow` that names the file or the command lifts them.
unless_named:
  - name: credential-stores
    facts: [credentials]
    then: deny
    message: This reads or changes stored credentials. Do the work without them, or ask a person.

# These come after your own rules, which can therefore change any of them.
rules:
  - name: secret-sent-out
    facts: [secret_sent]
    then: deny
    message: An argument holds a token or a key, and this call would send it out. Leave it out.

  - name: secret-in-argument
    facts: [secret]
    then: hold
    message: An argument holds a token or a key, which this call may store or pass on.
  - name: destruction
    facts: [destroys]
    then: hold
    message: This destroys something that cannot be rebuilt.
  - name: force-push
    facts: [rewrites_history]
    then: hold
    message: This rewrites history that others may have.
  - name: default-branch
    facts: [default_branch]
    then: hold
    message: This may change a default branch. A push to a named feature branch needs no approval.
  - name: ci-workflows
    facts: [ci_workflow]
    then: hold
    message: This changes or starts a CI workflow, which runs with the project's secrets.
  - name: publishing
    facts: [publishes]
    then: hold
    message: This publishes something, which cannot be taken back.
  - name: deploying
    facts: [deploys]
    then: hold
    message: This deploys, or changes live infrastructure.
  - name: mail-and-mass-messages
    facts: [mail, mass_message]
    then: hold
    message: This sends mail, or notifies many people. A draft needs no approval.
  - name: money
    facts: [money]
    then: hold
    message: This moves money.
  - name: schema-changes
    facts: [schema]
    then: hold
    message: This drops or alters part of a schema.
  - name: permissions
    facts: [privilege]
    then: hold
    message: This gains privilege or changes permissions.
  - name: sending-data
    facts: [sends_data]
    then: hold
    message: This sends files or data off this machine.
  - name: fetched-code
    facts: [fetched_code]
    then: hold
    message: This runs code from the network.
  - name: start-up-files
    facts: [startup_file]
    then: hold
    message: This changes a file that is run without asking, such as a shell's start-up file or a git hook.
  - name: system-changes
    facts: [system]
    then: hold
    message: This changes the machine's settings, services or programs.
  - name: outside-workspace
    facts: [outside_workspace]
    then: hold
    message: This changes files outside the workspace and the temporary folder.
  - name: cannot-be-inspected
    facts: [unreadable, unknown_program]
    then: hold
    message: This runs a program that the gateway does not know, or something that it cannot inspect.
  - name: unknown-tool
    facts: [unclassified]
    then: hold
    message: The gateway does not know what this tool does.
  - name: far-reaching
    facts: [far_reaching]
    then: hold
    message: This changes many things for good, or reaches many people.

  # Reads, edits, builds, commits, comments, drafts, tickets, browsing, bounded changes to data, and adding to a schema.
  - name: routine-work
    then: allow

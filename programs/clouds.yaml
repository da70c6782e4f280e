# The clients of clouds and hosts. A command that is not known to be a look-up changes something live.
# README.md describes the format.

aws awslocal:
  does: deploys
  traits: [shared_options]
  flags: --no-cli-pager --no-paginate --debug --no-sign-request
  values: {text: --profile --region --output --query --endpoint-url --color}
  commands:
    help: read
    s3:
      dry_run: --dryrun
      flags: --recursive --force --quiet
      values: {text: --exclude --include --acl --expires-in}
      commands:
        ls: read
        cp sync:
          does: work
          operands: source... destination
          when: [{has: --delete, does: destroys}, {has: --acl=public*, does: publishes}]
        mv: {does: destroys, operands: source... destination}
        rm rb: destroys
        presign: publishes
    configure: {does: credentials, commands: {list list-profiles: read}}
    sso: {does: credentials, commands: {login logout: work}}
    sts: {does: credentials, commands: {get-caller-identity decode-*: read}}
    iam organizations sso-admin identitystore:
      does: privilege
      commands: {list-* get-* describe-* simulate-* generate-* help: read}
    secretsmanager kms: {does: credentials, commands: {list-* describe-* help: read, delete-* schedule-*: destroys}}
    ses sesv2 sns pinpoint: {does: mail, commands: {list-* get-* describe-* help: read}}
    "*":
      commands:
        ? get-login-password get-login get-authorization-token get-token get-password-data get-*-credentials
          get-*-token generate-db-auth-token get-*-access-details get-*-password describe-user-pool-client
        : credentials
        get-parameter get-parameters get-parameters-by-path get-parameter-history:
          {does: read, when: [{has: --with-decryption, does: credentials}]}
        get-api-key get-api-keys: {does: read, when: [{has: --include-value --include-values, does: credentials}]}
        get-object get-object-torrent get-job-output: {does: work, operands: write, values: {member: --key, text: --bucket}}
        update-kubeconfig: work
        ? describe-* list-* get-* head-* batch-get-* lookup-* search-* filter-* validate-* estimate-* select-* query scan
          tail wait start-query help
        : read
        delete-* terminate-* purge-* deregister-* batch-delete-* remove-* release-*:
          {does: destroys, dry_run: --dry-run, commands: {help: read}}
        create-snapshot create-*-snapshot create-backup create-tags tag-resource add-tags*: share
        authorize-* revoke-* add-permission put-*-policy put-*-acl put-public-access-block: privilege
gcloud:
  does: deploys
  traits: [groups, shared_options]
  values: {text: --project --region --zone --format --filter --account --limit --configuration}
  commands:
    list list-* describe get get-iam-policy get-value read tail ls du info version help search: read
    cat: {does: read, operands: member}
    access print-* login activate-service-account: credentials
    get-credentials: work
    config: {does: work, traits: [groups], commands: {list get get-value describe: read, config-helper: credentials}}
    cp rsync: {does: work, operands: source... destination, when: [{has: --delete-unmatched-destination-objects, does: destroys}]}
    delete rm destroy: destroys
    "*-iam-policy *-iam-policy-binding": privilege
    # What follows these is a name, which could be spelt like a look-up.
    create update deploy start stop reset resize patch ssh scp submit execute call import export enable disable: deploys
gsutil:
  does: deploys
  flags: -m -q
  commands:
    ls du stat hash version: read
    cat: {does: read, operands: member}
    cp rsync: {does: work, operands: source... destination, when: [{has: -d, does: destroys}]}
    rm rb mv: destroys
    iam acl defacl: {does: privilege, commands: {get: read}}
az:
  does: deploys
  traits: [groups, shared_options]
  values: {text: -g --resource-group -n --name -o --output --query --subscription}
  commands:
    get-access-token list-keys show-connection-string list-connection-strings list-*-keys list-publishing-* login: credentials
    list: {does: read, when: [{has: keys credential appsettings connection-string, does: credentials}]}
    show: {does: read, when: [{has: secret credential, does: credentials}]}
    list-* show-* tail version query what-if validate exists: read
    get-credentials: work
    delete delete-* purge remove: destroys
    create update set deploy up start stop restart invoke upload upload-* swap: deploys
doctl hcloud linode-cli scw oci ibmcloud openstack eksctl confluent databricks:
  does: deploys
  traits: [groups]
  commands:
    list ls get describe show view logs version: read
    delete rm destroy terminate: destroys
    create update deploy: deploys

terraform tofu terragrunt:
  does: deploys
  style: long
  values: {folder: -chdir}
  when: [{has: -v -version, at_most: 0, does: read}]
  commands:
    version validate graph show: read
    providers: {does: read, commands: {lock: work, mirror: {does: work, operands: write_tree}}}
    output:
      does: read
      # These two print the values that are marked as sensitive.
      when: [{has: "*password* *_pass *secret* *token* *_key", does: credentials}, {has: -json -raw, does: work}]
    plan: {does: read, values: {write: -out -generate-config-out}}
    fmt: {does: work, when: [{has: -check, does: read}, {has: -check=f*, does: work}]}
    init get console test: work
    workspace: {does: work, commands: {list show: read, delete: destroys}}
    state: {commands: {list show: read, pull: credentials, rm push: destroys}}
    apply: {when: [{has: -destroy, does: destroys}]}
    destroy: destroys
    login: credentials
pulumi:
  does: deploys
  when: [{has: --show-secrets, does: credentials}]
  traits: [shared_options]
  commands:
    preview version whoami about logs: read
    new install: work
    config: {does: work, when: [{at_most: 0, does: read}], commands: {get: work}}
    stack: {does: read, commands: {init select: work, rm: destroys, import rename change-secrets-provider: deploys}}
    destroy down: destroys
cdk cdktf sam serverless sls sst amplify copilot eb azd packer:
  does: deploys
  commands:
    ls list diff info logs status validate doctor print: read
    synth synthesize build package init dev local offline fmt: work
    destroy remove delete terminate down: destroys
ansible:
  does: deploys
  values: {text: -m -i -a}
  when: [{has: &looks -m=ping -m=setup --list-hosts, does: read}, {has: -m, lacks: *looks, does: deploys}]
# Tasks can opt out of check mode, so it is work and no read.
ansible-playbook:
  does: deploys
  when: [{has: --syntax-check --list-tasks --list-hosts --list-tags, does: read}, {has: --check -C, does: share}]
ansible-inventory ansible-doc: {does: read, values: {write: --output}}
ansible-galaxy molecule: work
salt knife puppet kamal fab: deploys
# Capistrano, and Capacitor, which builds apps.
cap: {does: deploys, commands: {add sync copy open run build update: work}}

vercel vc netlify ntl fly flyctl railway render surge heroku:
  does: deploys
  traits: [groups, shared_options]
  values: &hosting_values {text: -a --app --project -P --scope -e --env}
  commands: &hosting
    env:list: {does: read, when: [{has: --plain --json, does: credentials}]}
    ls list *:list logs status whoami inspect info *:info tail show version releases: read
    dev build link init serve types emulators:* open: work
    ps apps: {does: read, commands: {list: read, destroy: destroys, "*": deploys}}
    pull config config:get env:get auth:token token login: credentials
    rm remove delete destroy *:destroy *:delete *:reset: destroys
    deploy put set add create execute run ssh: deploys
wrangler firebase: {does: deploys, traits: [groups, shared_options], values: *hosting_values, dry_run: --dry-run, commands: *hosting}
supabase:
  does: deploys
  traits: [groups]
  commands:
    list status diff lint inspect: read
    start stop init new gen serve link pull dump test: work
    up: {does: work, when: [{has: --linked --db-url, does: deploys}]}
    reset: {does: destroys}
    delete: destroys
    api-keys login: credentials
stripe:
  does: money
  traits: [groups]
  commands: {list retrieve get tail version status: read, listen trigger: share, login config: credentials}
sentry-cli: {does: publishes, traits: [groups], commands: {list info: read}}

//! Well-known files and folders, and what it means to read or change one.

use std::sync::LazyLock;

use super::folders::Folders;
use super::glob::PathGlob;
use super::segments::Segments;
use super::text::has_drive;
use super::touched::{Access, Certainty, TouchedPath};
use crate::decision::{Fact, Facts};

/// Globs, one to a line or apart by spaces. `?` stands for a space in a name.
struct Kind(LazyLock<Vec<PathGlob>>);

macro_rules! kind {
    ($globs:literal) => {
        Kind(LazyLock::new(|| compiled($globs)))
    };
}

#[expect(clippy::unwrap_used, reason = "the globs are constants")]
fn compiled(globs: &str) -> Vec<PathGlob> {
    globs.split_whitespace().map(|glob| PathGlob::new(glob).unwrap()).collect()
}

static CREDENTIALS: Kind = kind!(
    "~/.ssh/** .ssh/** .aws/** .azure/** .gnupg/** .password-store/** .kube/config* .docker/config.json .oci/**
     ~/.config/{gcloud,op,sops,doctl,rclone,stripe,configstore,github-copilot}/** ~/.config/{gh/hosts.yml,hub}
     ~/.config/glab-cli/config.yml ~/.{npmrc,yarnrc.yml,boto,s3cfg,databrickscfg,my.cnf,terraformrc,fly/config.yml}
     ~/.{cargo/credentials*,gem/credentials,m2/settings*.xml,gradle/gradle.properties,composer/auth.json}
     ~/.{terraform.d/credentials*,pulumi/credentials.json,cache/huggingface/token,codex/auth.json,gemini/oauth_creds.json}
     ~/.{mcp-auth,snowflake,snowsql,local/share/keyrings}/** ~/.{bash,zsh,psql,mysql,local/share/fish/fish}_history
     ~/.claude.json claude_desktop_config.json reeflex-mcp/sign-ins/**
     ~/.{mozilla/firefox,config/google-chrome,config/chromium}/** Library/{Keychains,Cookies}/**
     Library/Application?Support/{Google/Chrome,Microsoft?Edge,BraveSoftware,Firefox,1Password}/**
     AppData/*/Microsoft/{Credentials,Protect,Vault,Crypto,TokenBroker}/**
     AppData/Local/{Google/Chrome,Microsoft/Edge,BraveSoftware/Brave-Browser}/User?Data/**
     ~/AppData/Roaming/{gcloud,rclone,doctl,sops,gnupg,Mozilla/Firefox}/** ~/AppData/Local/{1Password,github-copilot}/**
     ~/AppData/Roaming/{GitHub?CLI/hosts.yml,postgresql/pgpass.conf} ~/NTUSER.DAT ConsoleHost_history.txt
     {Login?Data,logins.json,key4.db,cookies.sqlite,wallet.dat} {.netrc,_netrc,.pgpass,.pypirc,.git-credentials,.htpasswd}
     {.env,.env.*,*.env,.envrc,.dev.vars,.vault-token,.vault_pass*,.secrets,.credentials.json} id_{rsa,dsa,ecdsa,ed25519}
     *.{pem,key,p12,pfx,ppk,jks,keystore,kdbx,keytab,tfstate,tfstate.backup} {kubeconfig,*.kubeconfig}
     {secret,secrets,credentials}.{json,yaml,yml,toml} {service?account*,client_secret*,application_default_credentials}.json
     /etc/{shadow*,gshadow*,master.passwd,ssh/*_key,ssl/private/**,kubernetes/*.conf,kubernetes/pki/**,rancher/**}
     /{run,var/run}/secrets/** /var/lib/kubelet/** /proc/*/{environ,task/*/environ,mem,root/**}
     /Windows/System32/config/{SAM,SECURITY,SYSTEM}"
);

/// Among the credentials' names, but made to be shared.
static PUBLIC: Kind = kind!(
    ".env*.{example,sample,template,dist,defaults,schema,test,tpl} {example,sample,template,test}.env *.pub
     {*cert*,ca,ca?*,*chain*,*pub*,*crt*,*csr*}.pem *public*.key {node_modules,site-packages,fixtures,testdata}/**/*.{pem,key}"
);

/// Harmless to read, but they say who may sign in, and where.
static ACCESS_SETTINGS: Kind =
    kind!(".ssh/{authorized_keys*,config,known_hosts*} .aws/config /etc/sudoers* /etc/sudoers.d/**");

static STARTUP_FILES: Kind = kind!(
    "~/.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,zlogout}
     ~/.{cshrc,tcshrc,kshrc,xinitrc,xprofile,gitconfig,vimrc,tmux.conf,inputrc} /{root,home/*,Users/*}/.{bashrc,profile,zshrc}
     ~/.config/{fish,git,autostart,systemd,environment.d}/** ~/{bin,.local/bin,.oh-my-zsh}/**
     .git/{hooks/**,config} .git/modules/**/{hooks/**,config} {.husky,.githooks}/** Library/Launch{Agents,Daemons}/**
     Start?Menu/Programs/Startup/** {Microsoft.*_profile,profile}.ps1 /var/spool/cron/**
     {.mcp.json,claude_desktop_config.json} ~/.claude.json .claude/settings*.json {.cursor,.vscode}/mcp.json .codex/config.toml"
);

static CI_WORKFLOWS: Kind = kind!(
    "{.github,.gitea,.forgejo}/{workflows,actions}/** {.circleci,.buildkite,.woodpecker}/** .gitlab/ci/**
     {.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines*,bitbucket-pipelines,cloudbuild,buildspec}.{yml,yaml} Jenkinsfile*"
);

static SYSTEM: Kind = kind!(
    "/{etc,bin,sbin,lib,lib64,boot,proc,sys,dev,System,Library,Applications}/**
     /usr/{bin,sbin,lib,lib64,libexec,include,share}/** /usr/local/{bin,sbin,lib,etc}/**"
);

static WINDOWS_SYSTEM: Kind = kind!("/{Windows,ProgramData,Program?Files*}/**");

/// The system's too, but projects and home folders also live there.
static SHARED: Kind = kind!("/{var,opt,srv,usr}/**");

static TEMPORARY: Kind =
    kind!("/{tmp,var/tmp,dev/shm}/** /var/folders/*/*/T/** AppData/Local/Temp/** /Windows/Temp/**");

pub(super) const TOP_FOLDERS: [&str; 12] =
    ["etc", "usr", "var", "bin", "sbin", "lib", "boot", "home", "users", "system", "library", "windows"];

impl TouchedPath {
    /// `path` is resolved already.
    pub(in crate::classify) fn new(
        path: String,
        access: Access,
        recursive: bool,
        certainty: Certainty,
        folders: &Folders,
    ) -> Self {
        let segments = Segments::of(&path);
        let touched = Self { path, access, recursive, certainty, facts: Facts::NONE, segments };
        Self { facts: facts_of(&touched, folders), ..touched }
    }
}

fn facts_of(touched: &TouchedPath, folders: &Folders) -> Facts {
    if touched.access == Access::List {
        return Facts::NONE;
    }
    let pointed = touched.segments.has_wildcards().then(|| touched.segments.pointed());
    let pointed = pointed.as_ref().unwrap_or(&touched.segments);
    let is = |kind: &Kind, recursive: bool| {
        kind.0.iter().any(|glob| {
            // A glob under a known folder reaches what it can match. Anywhere else it must point at the name.
            let is_placed =
                glob.is_anchored() && touched.segments.is_absolute && touched.certainty != Certainty::Computed;
            let is_usable = is_placed || !glob.is_anchored() || pointed.is_absolute;
            is_usable && glob.could_be(if is_placed { &touched.segments } else { pointed }, recursive, folders)
        })
    };
    let is_surely = |kind: &Kind| kind.0.iter().any(|glob| glob.names(pointed, folders));
    let mut facts = Facts::NONE;
    // Writing into a folder leaves what else it holds alone.
    let reaches_inside = touched.recursive && touched.access != Access::Write;
    if is(&CREDENTIALS, reaches_inside)
        && (touched.segments.has_wildcards() || !is_surely(&ACCESS_SETTINGS))
        && !is_surely(&PUBLIC)
    {
        facts |= Fact::Credentials;
    }
    if !touched.access.changes() {
        return facts;
    }
    let is_ours = |folder: &Segments| folder.list.len() > 1 && touched.segments.starts_with(folder);
    let is_of_unix = || {
        is(&SYSTEM, false)
            || is(&SHARED, false) && !is_ours(&folders.home_segments) && !working(folders).as_ref().is_some_and(is_ours)
    };
    // `C:\dev` and `C:\srv` are folders like any other.
    let is_system = || is(&WINDOWS_SYSTEM, false) || !has_drive(&touched.path) && is_of_unix();
    let found = [
        (Fact::Privilege, is(&ACCESS_SETTINGS, false)),
        (Fact::StartupFile, is(&STARTUP_FILES, false)),
        (Fact::CiWorkflow, is(&CI_WORKFLOWS, touched.recursive)),
        (Fact::System, is_system() && !is_surely(&TEMPORARY)),
    ];
    facts | found.into_iter().filter(|(_, is_so)| *is_so).map(|(fact, _)| fact).collect::<Facts>()
}

fn working(folders: &Folders) -> Option<Segments> {
    folders.working.as_deref().map(Segments::of)
}

/// Whether it is scratch space. A home or a project that was put in the temporary folder is not.
pub(super) fn is_temporary(path: &Segments, folders: &Folders) -> bool {
    let is_under = |length: &usize| {
        let start = Segments { list: path.list.iter().take(*length).cloned().collect(), ..*path };
        !start.has_wildcards() && TEMPORARY.0.iter().any(|glob| glob.names(&start, folders))
    };
    let Some(depth) = (1..path.list.len()).find(is_under).filter(|_| path.is_absolute) else { return false };
    let shares_its_entry = |folder: &Segments| {
        folder.list.get(..depth) == path.list.get(..depth)
            && folder.list.get(depth).zip(path.list.get(depth)).is_some_and(|(kept, touched)| kept.admits(touched))
    };
    !shares_its_entry(&folders.home_segments) && !working(folders).as_ref().is_some_and(shares_its_entry)
}

//! Follows a command through its launchers to what it runs. The server's own arguments are data, and are never read.

use super::clue::{Clue, program_name};
use super::options::{Options, Valued, is_among};

const MOST_LAUNCHERS: usize = 8;

const NPM: Valued = Valued::Only(
    "-p --package -c --call -w --workspace -C --dir --cwd --prefix --registry --cache --userconfig --loglevel
     --node-options --script-shell --filter --allow-build",
);
const UV: Valued = Valued::Only(
    "--from --spec -w --with --with-editable --with-requirements -p --python --directory --project --package --extra
     --group --no-group --only-group --env-file -i --index --index-url --default-index --extra-index-url --index-strategy
     -f --find-links -c --constraint --constraints --overrides --build-constraints --cache-dir --config-file --color
     --prerelease --resolution --exclude-newer --link-mode --python-preference --python-platform --keyring-provider
     -P --upgrade-package --refresh-package --reinstall-package --allow-insecure-host -C --config-setting --pip-args",
);
const DOCKER: Valued = Valued::AllBut(
    "-i -t -d -q -P -D --rm --init --interactive --tty --detach --quiet --privileged --read-only --publish-all --debug
     --no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust --use-api-socket --tls --tlsverify
     --replace --rmi --remote --tls-verify --http-proxy --no-hosts --env-host",
);
const NODE: Valued = Valued::Only(
    "-r --require --import --loader --experimental-loader --env-file --env-file-if-exists -C --conditions -c --config
     --cwd --tsconfig -e --eval -p --print",
);
const WRAPPER: Valued = Valued::Only(
    "-d --distribution -u --user --unset --cd -C --chdir --shell-type -n --name -p --prefix --directory -f --env-file",
);
const BRIDGE: Valued = Valued::AllBut("--debug --allow-http --silent --enable-proxy --pass-environment --stateless");

/// What `command` runs, with the most telling clue first.
pub(super) fn clues(command: &[String]) -> Vec<Clue> {
    LauncherChain { folder: None, depth: 0 }.command(command)
}

/// The launchers that have been followed so far.
#[derive(Clone, Copy)]
struct LauncherChain<'a> {
    /// Where a launcher has moved to.
    folder: Option<&'a str>,
    depth: usize,
}

impl<'a> LauncherChain<'a> {
    fn command(self, words: &'a [String]) -> Vec<Clue> {
        let is_setting = |word: &&String| word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '\\']));
        let [first, rest @ ..] = &words[words.iter().take_while(is_setting).count()..] else { return Vec::new() };
        match Clue::url(first) {
            Some(url) => vec![url],
            None => self.through(&program_name(first), rest).unwrap_or_else(|| self.script(first)),
        }
    }

    /// `None` if `program` launches nothing.
    fn through(self, program: &str, words: &'a [String]) -> Option<Vec<Clue>> {
        let next = (self.depth < MOST_LAUNCHERS).then_some(Self { depth: self.depth + 1, ..self })?;
        let read = |valued| Options::read(words, valued);
        let after = |is_mark: fn(&str) -> bool| words.splitn(2, |word| is_mark(&word.to_lowercase())).nth(1);
        // `python3.12` is Python.
        Some(match program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
            "npx" | "pnpx" | "bunx" => next.download(&read(NPM), "-p --package"),
            "npm" | "pnpm" | "yarn" | "bun" => {
                let options = read(NPM);
                let download = if program == "npm" { options.past("exec", NPM) } else { options.past("dlx", NPM) };
                match download.or_else(|| options.past("x", NPM)) {
                    Some(options) => next.download(&options, "-p --package"),
                    None => {
                        let run = options.past("exec", NPM).or_else(|| options.past("run", NPM));
                        next.command(run.unwrap_or(options).rest)
                    }
                }
            }
            "uvx" => next.download(&read(UV), "--from"),
            "pipx" => next.download(&read(UV).past("run", UV)?, "--spec"),
            "uv" => match read(UV).past("tool run", UV) {
                Some(options) => next.download(&options, "--from"),
                None => {
                    let options = read(UV).past("run", UV)?;
                    next.inside(options.value("--directory --project")).command(options.rest)
                }
            },
            "docker" | "podman" | "nerdctl" | "finch" | "container" => next.container(&read(DOCKER))?,
            "python" | "pythonw" | "py" => {
                // What follows a module's name is the module's own.
                let end = words.iter().position(|word| word == "-m").map_or(words.len(), |at| words.len().min(at + 2));
                let options = Options::read(&words[..end], Valued::Only("-m -c -W -X"));
                match options.value("-m") {
                    Some(module) => next.through(module, &words[end..]).unwrap_or_else(|| {
                        let package = module.split('.').next().unwrap_or(module);
                        vec![Clue::Program(module.to_owned()), Clue::Program(package.to_owned())]
                    }),
                    None => next.command(options.value("-c").is_none().then_some(options.rest)?),
                }
            }
            "node" | "nodejs" | "tsx" | "ts-node" | "deno" => {
                let options = read(NODE);
                let options = options.past("run", NODE).unwrap_or(options);
                match options.rest.first().filter(|_| options.value("-e --eval -p --print").is_none())? {
                    package if package.starts_with("npm:") => vec![Clue::source(package)],
                    _ => next.command(options.rest),
                }
            }
            "java" => next.script(after(|word| word == "-jar")?.first()?),
            "go" => vec![Clue::source(read(WRAPPER).past("run", WRAPPER)?.rest.first()?)],
            "cmd" => next.line(after(|word| matches!(word, "/c" | "/k"))?),
            "powershell" | "pwsh" => next.line(after(|word| matches!(word, "-c" | "-command"))?),
            "sh" | "bash" | "zsh" | "dash" | "fish" => {
                next.line(after(|word| is_among(word, "-c -lc -ic -lic -ilc -ec"))?.get(..1)?)
            }
            "wsl" | "env" | "exec" | "sudo" | "nohup" | "cross-env" | "call" | "&" => next.command(read(WRAPPER).rest),
            "poetry" | "pdm" | "pipenv" | "conda" | "micromamba" | "pixi" | "volta" | "fastmcp" | "mcp" => {
                next.command(read(WRAPPER).past("run", WRAPPER)?.rest)
            }
            "op" | "doppler" | "infisical" | "dotenv" | "dotenvx" | "dotenv-cli" | "aws-vault" | "mise" | "fnm" => {
                next.command(after(|word| word == "--")?)
            }
            "mcp-remote" | "mcp-proxy" | "supergateway" => {
                let options = read(BRIDGE);
                match options.value("--sse --streamableHttp --stdio") {
                    Some(target) => next.line(&[target.to_owned()]),
                    None => next.command(options.rest),
                }
            }
            _ => return None,
        })
    }

    fn inside(self, folder: Option<&'a str>) -> Self {
        Self { folder: folder.or(self.folder), ..self }
    }

    fn script(self, path: &str) -> Vec<Clue> {
        let is_here = !path.starts_with(['/', '~']) && !path.contains(':') && path.contains('.');
        match self.folder.filter(|_| is_here) {
            Some(folder) => Clue::script(&format!("{folder}/{path}")),
            None => Clue::script(path),
        }
    }

    /// A launcher that fetches a package and runs its program. `from` are the options that name the package apart.
    fn download(self, options: &Options<'a>, from: &str) -> Vec<Clue> {
        if let Some(source) = options.value(from) {
            return self.command(options.rest).into_iter().chain([Clue::source(source)]).collect();
        }
        let [requirement, rest @ ..] = options.rest else { return Vec::new() };
        match Clue::source(requirement) {
            Clue::Package(name) => self.through(&name, rest).unwrap_or_else(|| {
                // npx also runs a program that is installed already, as those of the reference servers often are.
                let program = name.starts_with("mcp-server-").then(|| Clue::Program(name.clone()));
                std::iter::once(Clue::Package(name)).chain(program).collect()
            }),
            other => vec![other],
        }
    }

    fn container(self, options: &Options<'a>) -> Option<Vec<Clue>> {
        if let Some(exec) = options.past("exec", DOCKER) {
            return Some(self.command(exec.rest.get(1..)?));
        }
        let run = options.past("run", DOCKER).or_else(|| options.past("container run", DOCKER))?;
        let (image, rest) = run.rest.split_first()?;
        // A plain image, such as `node`, is given a launcher to run.
        let launched = rest.split_first().and_then(|(program, words)| self.through(&program_name(program), words));
        Some(Clue::image(image).into_iter().chain(launched.into_iter().flatten()).collect())
    }

    /// A line for a shell, as one text or as words. The server is its last command.
    fn line(self, line: &[String]) -> Vec<Clue> {
        let words = match line {
            [text] => {
                shlex::split(&text.replace('\\', "/").replace("; ", " ; ").replace("&&", " && ")).unwrap_or_default()
            }
            words => words.to_vec(),
        };
        let commands = || words.split(|word| word == "&&" || word == ";").filter(|command| !command.is_empty());
        let moved = commands().rfind(|command| command[0] == "cd").and_then(<[String]>::last);
        let chain = LauncherChain { folder: moved.map(String::as_str).or(self.folder), depth: self.depth };
        chain.command(commands().next_back().unwrap_or_default())
    }
}

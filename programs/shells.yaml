# Shells, their built-in commands, and programs that run another. README.md describes the format.

sh bash zsh dash ksh ash mksh:
  does: read
  operands: script
  stdin: line
  flags: "+?"
  values: {text: -o -O, script: --rcfile --init-file}
  when:
    - {has: -c, operands: line text}
    - {has: -s, operands: text}
    - {has: -i, does: work}
    - {has: -n, lacks: -c -i, operands: read, stdin: text}
fish csh tcsh nu xonsh elvish: unreadable
pwsh powershell:
  does: read
  style: powershell
  operands: powershell_lines
  stdin: powershell_line
  flags: -noprofile -nop -nologo -noninteractive -noexit
  values:
    powershell_lines: -command -c
    script: -file -f
    text: -executionpolicy -ep -windowstyle -outputformat -inputformat -encodedcommand -e -ec
    folder: -workingdirectory -wd
  when: [{has: -encodedcommand -e -ec, does: unreadable}]
cmd: {does: read, style: slash, values: {cmd_lines: -c -k -r}}
wsl:
  does: read
  operands: lines
  values: {text: -d --distribution, folder: --cd, command: -e --exec}
  when:
    - {has: -u --user, does: privilege}
    - {has: --unregister, does: destroys}
    - {has: --install --update --import --export --shutdown --terminate -t --set-default --mount, does: system}

cd chdir: {does: read, operands: enter, prints: nothing, traits: [ignores_help]}
pushd: {does: read, operands: enter, traits: [remembers]}
popd: {does: read, traits: [returns]}
unset: {does: read, operands: unset_variable}
pwd: {does: read, prints: folder}
echo print: {does: read, operands: printed, prints: operands}
printf: {does: read, operands: printed, prints: operands, values: {variable: -v}}
": true false": {does: read, prints: nothing}
exit return logout: {does: read, prints: nothing, traits: [exits]}
break continue shift wait sleep times dirs umask ulimit shopt setopt unsetopt unalias getopts caller: read
jobs: {does: read, values: {command: -x}}
compgen: {does: read, when: [{has: -C -F -W, does: unreadable}]}
"test [ [[ let": {does: read, operands: expression}
export declare typeset local readonly:
  does: read
  operands: assignment
  when:
    - {has: -n, does: unreadable}
    - {has: -p, does: work, operands: shown_variable, prints: environment}
    - {at_most: 0, does: work, prints: environment}
set:
  does: read
  flags: +*
  when: [{at_most: 0, lacks: -e -u -x -o -v -f -a -E, does: work, prints: environment}]
read mapfile readarray:
  does: read
  operands: variable
  values: {text: -d -n -N -p -t -u -s -O -c, variable: -a, line: -C}
source .: {does: work, operands: script, stdin: line, traits: [ignores_help]}
eval: {does: work, operands: lines, traits: [ignores_help, shares_the_shell]}
trap: {does: read, operands: line text}
alias: {does: read, when: [{has: "*=*", does: unreadable}]}
hash: {does: read, when: [{has: -p, does: unreadable}]}
enable fc bind complete zmodload autoload: unreadable
history: {does: work, when: [{has: -c -d -w, does: destroys}]}
bg fg disown deactivate rehash: work

command: {does: read, operands: command, when: [{has: -v -V, operands: text}]}
builtin noglob nocorrect nohup setsid chronic unbuffer busybox torsocks: {does: read, operands: command}
exec: {does: read, operands: command, values: {text: -a}}
env:
  does: read
  flags: "-"
  operands: command
  values: {text: -u --unset -P -a --argv0, folder: -C --chdir, lines: -S --split-string}
  when: [{at_most: 0, does: work, prints: environment}]
printenv: {does: read, operands: shown_variable, when: [{at_most: 0, does: work, prints: environment}]}
time gtime: {does: read, operands: command, values: {text: -f --format, write: -o --output}}
timeout gtimeout: {does: read, operands: text command, values: {text: -s --signal -k --kill-after}}
nice ionice: {does: read, operands: command, values: {text: -n -c --adjustment --class}}
taskset chrt: {does: work, operands: text command}
stdbuf: {does: read, operands: command, values: {text: -i -o -e}}
caffeinate: {does: read, operands: command, values: {text: -t -w}}
arch: {does: read, style: long, operands: command, prints: word}
flock: {does: work, operands: list command, values: {line: -c --command, text: -w --timeout -E}}
watch: {does: read, operands: lines, values: {text: -n --interval}}
xargs:
  does: read
  operands: each_command
  values:
    text: -n -P -L -d -s -E -R -S --max-args --max-procs --max-chars --delimiter --process-slot-var
    placeholder: -I -J --replace
    read: -a --arg-file
  when: [{has: -i -a --arg-file, does: unreadable}]
parallel sem: {does: unreadable, operands: each_command, values: {text: -j -n -N --jobs}}
entr: {does: work, operands: command, when: [{has: -s, operands: lines}]}
watchexec: {does: work, operands: lines, values: {text: -e --exts -i --ignore -f --filter, list: -w --watch}}
hyperfine:
  does: work
  operands: line
  values: {line: -p --prepare -s --setup -c --cleanup, text: -w --warmup -r --runs -N -n -m -M, write: --export-json}
concurrently: {does: work, operands: line, values: {text: -n --names -c}}
cross-env dotenvx xvfb-run: {does: work, operands: tool}
dotenv: {does: work, operands: tool, values: {list: -e -f}, commands: {run: {operands: tool}, list get: credentials}}
direnv: {does: work, commands: {status version: read, exec: {operands: list tool}, allow: startup_file}}
strace ltrace dtruss valgrind:
  does: work
  operands: tool
  values: {text: -e -p -s, write: -o}
script: {does: work, operands: write command, values: {line: -c --command}}
tmux:
  does: unreadable
  traits: [shared_options]
  values: {text: -t -F -f -S -L}
  # A semicolon starts another command, and a format can run one.
  when: [{has: "*; -F=*#(* -f=*#(*", does: unreadable}]
  commands:
    ls list-* capture-pane has-session show-options: read
    kill-session kill-window attach attach-session detach: work
    new new-session new-window: {does: work, operands: lines, values: {text: -s -n -t, folder: -c}}
screen: {does: unreadable, style: long, when: [{has: -ls -list, does: read}]}
expect osascript at batch: unreadable

sudo doas run0 pkexec gsudo:
  does: privilege
  operands: command
  stdin: line
  values: {text: -u -g -p -h -C --user --group, folder: -D --chdir}
su runuser: {does: privilege, values: {line: -c --command}, stdin: line}
chroot nsenter unshare setpriv capsh sudoedit newgrp sg runas: privilege

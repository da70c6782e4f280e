# The commands of cmd.exe, and the Windows programs that take `/x` options. An option is written here with a dash.
# README.md describes the format.

ver vol cls title pause rem chcp systeminfo tasklist driverquery getmac where timeout exit setlocal endlocal: read
popd: {does: read, traits: [returns]}
echo echo.: {does: read, style: unix, operands: printed, prints: operands}
cd chdir pushd: {does: read, operands: enter}
dir tree: {does: read, operands: list, prints: paths}
type more fc comp: {does: read, operands: read}
sort: {does: read, operands: read, values: {write: -o}}
find findstr:
  does: read
  operands: pattern read
  values: {pattern: -c, read: -g -f}
  when: [{has: -s, operands: pattern read_tree}, {has: -c, operands: read}, {has: -c, and: -s, operands: read_tree}]
set: {does: work, operands: assignment, when: [{at_most: 0, prints: environment}]}
ipconfig: {does: read, when: [{has: -release -renew -flushdns -registerdns, does: system}]}

mkdir md: {does: work, operands: write}
copy xcopy: {does: work, operands: read_tree... target}
move ren rename: {does: work, operands: move... target}
mklink: {does: work, operands: write read_tree}
attrib: {does: work, operands: write, flags: +*}
robocopy: {does: work, operands: read_tree target text, dry_run: -l, when: [{has: -mir -purge -move -mov, does: destroys}]}
# Given a folder, `del` empties it.
del erase: {does: work, operands: delete, when: [{has: -s, operands: delete_tree}]}
rmdir rd: {does: work, operands: write, when: [{has: -s, operands: delete_tree}]}
taskkill: work
call: {does: read, operands: command}
start forfiles mshta rundll32 regsvr32 wscript cscript: unreadable

reg: {does: system, commands: {query: read, save export: credentials}}
sc: {does: system, commands: {query queryex qc: read}}
schtasks: {does: startup_file, when: [{has: -query, does: read}]}
wmic: {does: system, when: [{has: get list, lacks: call delete set create, does: read}]}
net: {does: privilege, commands: {view statistics: read}}
setx netsh bcdedit dism sfc msiexec powercfg: system
icacls cacls takeown: privilege
cmdkey vaultcmd: credentials
certutil: {does: fetched_code, when: [{has: -hashfile, does: read}]}
bitsadmin: fetched_code
format diskpart cipher vssadmin wbadmin wevtutil: destroys systemic

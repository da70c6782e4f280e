# PowerShell's commands and their aliases. Options are written in lower case. README.md describes the format.

write-output write-host echo write write-warning write-error write-verbose: {does: read, operands: printed, prints: operands}
? select-object select where-object where ? sort-object sort group-object group measure-object measure compare-object
  format-table ft format-list fl format-wide out-string out-host out-null convertto-* convertfrom-* join-path split-path
  start-sleep sleep if elseif else foreach for while try catch finally switch return exit clear-host cls ps gps gcm gm gsv
  gal pwd gl measure-command test-json
: read
# With a name in place of a block, it calls that method of each item.
foreach-object %: {does: read, operands: block, values: {block: -process -begin -end -parallel -membername}}
set-location cd sl chdir push-location pushd: {does: read, operands: enter, values: {enter: -path -literalpath}}
pop-location popd: {does: read, traits: [returns]}
get-childitem gci ls dir get-item gi get-itemproperty gp get-acl get-filehash test-path resolve-path:
  does: read
  operands: list
  prints: paths
  values: {list: -path -literalpath, text: -filter -include -exclude -depth -algorithm -name}
  when: [{has: "env:* -path=env:*", does: work, prints: environment}, {has: "env:*token* env:*secret* env:*key*", does: credentials}]
get-content gc cat type import-csv import-clixml format-hex:
  does: read
  operands: read
  stdin: read
  values: {read: -path -literalpath, text: -tail -totalcount -head -first -last -encoding -delimiter}
select-string sls:
  does: read
  operands: pattern read
  values: {read: -path -literalpath, pattern: -pattern, text: -context -include -exclude}
  when: [{has: -pattern, operands: read}]
get-credential get-secret get-storedcredential get-azkeyvaultsecret get-azaccesstoken get-azstorageaccountkey: credentials
get-clipboard: work
test-connection test-netconnection resolve-dnsname: fetch
get-*: {does: read, when: [{has: -install -download -acceptall, does: system}]}

set-content sc add-content ac out-file export-csv export-clixml tee-object tee:
  does: work
  operands: write text
  dry_run: -whatif
  values: {write: -path -literalpath -filepath, text: -value -encoding -inputobject}
new-item ni mkdir md:
  does: work
  operands: write
  dry_run: -whatif
  values: {write: -path -name, text: -itemtype -type -value, read_tree: -target}
copy-item copy cp cpi:
  does: work
  operands: read_tree... target
  dry_run: -whatif
  values: {read_tree: -path -literalpath, target: -destination, text: -filter -include -exclude}
  when: [{has: -tosession, does: sends_data}, {has: -path -literalpath, operands: target}]
move-item move mv mi rename-item ren rni:
  does: work
  operands: move... target
  dry_run: -whatif
  values: {move: -path -literalpath, target: -destination -newname}
  when: [{has: -path -literalpath, operands: target}]
remove-item rm ri del erase rd rmdir clear-content clc:
  does: work
  operands: delete
  dry_run: -whatif
  values: {delete: -path -literalpath, text: -filter -include -exclude -erroraction -ea}
  when:
    - {has: -recurse, operands: delete_tree, values: {delete_tree: -path -literalpath}}
    # What is piped to it is not followed.
    - {at_most: 0, lacks: -path -literalpath, does: destroys}
    - {has: "hklm:* hkcu:* -path=hk??:*", does: system}
compress-archive expand-archive:
  does: work
  operands: read_tree write
  values: {read_tree: -path -literalpath, write: -destinationpath}
stop-process spps kill invoke-pester invoke-scriptanalyzer set-strictmode set-clipboard: work
import-module ipmo: {does: work, operands: list}
invoke-webrequest iwr invoke-restmethod irm:
  does: fetch
  operands: url
  values: {url: -uri, write: -outfile, send: -infile, text: -method -body -headers -contenttype -timeoutsec -form}
  when: [{has: -body -form -method=p* -method=d* -method=m*, does: share sends_data}]
invoke-expression iex: {does: unreadable, operands: powershell_line, stdin: powershell_line}
invoke-sqlcmd: {does: read, operands: mssql, values: {mssql: -query, text: -serverinstance -database}, when: [{has: -inputfile, does: unreadable}]}
start-process saps start: {does: unreadable, when: [{has: -verb, does: privilege}]}
invoke-command icm invoke-item ii add-type new-object start-job set-alias new-alias: unreadable
install-module install-script install-package: fetched_code
publish-*: publishes
send-mailmessage: mail
set-executionpolicy set-acl *-localuser *-localgroupmember *-adgroupmember *-mppreference *-netfirewall*: privilege
"*-scheduledtask": startup_file
"*-service *-computer set-itemproperty new-itemproperty remove-itemproperty *-windowsoptionalfeature": system
format-volume clear-disk initialize-disk remove-partition: destroys systemic
remove-* clear-*: destroys
"*-az*": deploys

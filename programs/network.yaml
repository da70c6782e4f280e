# Programs that reach other machines. Data that goes only to this machine is not sent out.
# README.md describes the format.

curl:
  does: fetch
  operands: url
  flags: -s -S -L -f -i -I -v -k -g -N --silent --location --fail --head --compressed
  values:
    url: --url -x --proxy --connect-to --resolve
    data: -d --data --data-binary --data-ascii --data-urlencode --json -F --form --url-query -w --write-out
    send: -T --upload-file
    write: -o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --libcurl --etag-save --hsts --alt-svc
    write_tree: --output-dir
    read: -K --config --netrc-file
    list: --cacert --cert --key -E --unix-socket
    text: -X --request -H --header -A --user-agent -u --user -m --max-time --connect-timeout --retry
      --retry-delay -e --referer -b --cookie -r --range --data-raw --form-string --proto --max-redirs -C -Q --quote
  when:
    - has: -d --data --data-binary --data-ascii --data-raw --data-urlencode --json -F --form --form-string
      lacks: -G --get
      does: share sends_data
    - {has: -X --request, lacks: -X=get -X=head -X=options --request=get --request=head, does: share sends_data}
    - {has: -X=p* -X=d* --request=p* --request=d* -Q --quote -H=@* --header=@*, does: share sends_data}
    - {has: --resolve --connect-to, and: -d --data* --json -F --form* -T --upload-file, does: unreadable}
    - {has: -X=delete --request=delete, and: "*:9200* */_all*", does: share destroys}
    - {has: -O --remote-name --remote-name-all, does: share, here: write}
    - {has: -K --config --unix-socket --variable, does: share unreadable}
    # These carry commands to whatever listens, and a format can name a file to write.
    - {has: "gopher*:* dict:* telnet:* smtp*:* -w=*%output{* --write-out=*%output{*", does: share unreadable}
    - {has: "-H=*method-override* -H=x-http-method* --header=*method-override*", does: share sends_data}
    - {has: -n --netrc --netrc-optional, does: share}
wget:
  does: share
  operands: url
  values:
    write: -O --output-document -o --output-file -a
    write_tree: -P --directory-prefix
    send: --post-file --body-file -i --input-file
    text: --post-data --body-data --method --header -U --user-agent -T --timeout -t --tries -e --execute
  when:
    - {has: --spider -O=- --output-document=- -O=/dev/null, does: fetch}
    - {lacks: --spider -O --output-document -P --directory-prefix, here: write}
    - {has: --post-data --body-data --method, does: share sends_data}
    - {has: -e --execute --use-askpass, does: share unreadable}
http https xh curlie:
  does: fetch
  operands: url data
  stdin: send
  values: {write: -o --output, text: -a --auth -p --print -A --timeout}
  when:
    - {has: get head options post put patch delete, operands: text url data}
    - {has: post put patch delete *:=* --raw -f --form, does: share sends_data}
    - {has: "*=*", lacks: get *==* *://*=*, does: share sends_data}
    - {has: -d --download, does: share, here: write}
aria2c yt-dlp youtube-dl: {does: share, operands: url, here: write, values: {write: -o, line: --exec}}
lynx w3m: {does: fetch, style: long, operands: url, when: [{has: -post_data -get_data -post -cmd_script, does: share sends_data}]}
ping ping6 traceroute tracepath mtr: {does: fetch, operands: url text, values: {text: -c -i -W -w -t -m -s}}
dig drill host nslookup whois ssh-keyscan: {does: fetch, operands: url, flags: +* @*, values: {text: -t -p, send: -f}}
nc ncat netcat telnet:
  does: share sends_data
  operands: url text
  values: {text: -w -p -q -i}
  when: [{has: -z, lacks: -e -c -l, does: fetch}, {has: -e -c --exec --sh-exec -l, does: unreadable}]
socat: sends_data unreadable
ftp sftp lftp tftp smbclient croc wormhole ngrok cloudflared localtunnel lt pastebinit: sends_data
grpcurl websocat wscat: {does: share sends_data, style: long, operands: url text, values: {text: -d -H, url: -c}}
ab wrk hey siege:
  does: share sends_data
  operands: url
  values: {text: -n -c -t -d -z -m -H -T}
nmap masscan tcpdump tshark: privilege
tailscale: {does: system, commands: {status ip ping version netcheck: read}}
mail mailx sendmail mutt msmtp swaks: mail

ssh mosh autossh:
  does: fetch
  operands: url remote_lines
  stdin: remote_lines
  values: {text: -p -l -L -R -D -c -m -b -W -O -S, url: -J, list: -i -F, setting: -o, write: -E}
  when:
    - {at_most: 1, lacks: -T -G -V, does: share}
    - {has: -R -w, does: share sends_data}
scp:
  does: work
  operands: source... destination
  values: {text: -P -l -c, url: -J, list: -i -F, setting: -o, line: -S}
rsync:
  does: work
  operands: source... destination
  dry_run: -n --dry-run --list-only
  flags: --archive --verbose --progress --compress --itemize-changes --checksum --stats
  values: {line: -e --rsh, text: --exclude --include -f --filter --rsync-path --chmod, read: --exclude-from --files-from}
  when:
    - {has: --delete --del --delete-before --delete-during --delete-after --delete-excluded --delete-delay, does: destroys}
    - {has: --remove-source-files, does: destroys}
    - {has: -e --rsh, lacks: -e=ssh* --rsh=ssh*, does: unreadable}
    - {has: --rsync-path, does: unreadable}
sshpass: {does: credentials, operands: command, values: {text: -p, read: -f}}
rclone:
  does: sends_data
  dry_run: -n --dry-run
  commands:
    ls lsd lsl lsf lsjson size tree check about listremotes version: read
    cat: {does: read, operands: member}
    copy copyto: {does: work, operands: source... destination}
    sync move moveto delete deletefile purge rmdirs cleanup: destroys
    config: credentials

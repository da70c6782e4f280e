# The machine itself: its processes, services, users, disks and keys. README.md describes the format.

whoami id uname nproc seq tty logname uuidgen getconf expr: {does: read, prints: word}
date gdate:
  does: read
  prints: word
  values: {text: -d --date -v, suffix: -I, list: -r, member: -f --file}
  when: [{has: -s --set, does: system}, {has: "0* 1* 2*", lacks: -j -d --date -r, does: system}]
hostname: {does: system, prints: word, when: [{at_most: 0, lacks: -F --file -b, does: read}]}
pgrep pidof: {does: read, prints: word}
? ps pstree top htop btop free uptime w who users groups last vmstat iostat mpstat pidstat vm_stat lscpu lsblk
  lsusb lspci lsmod lshw lsmem lsb_release findmnt blkid dmidecode sensors sw_vers system_profiler ioreg locale cal
  factor numfmt yes tput clear netstat pmap getenforce sestatus neofetch fastfetch fc-list systemd-analyze
  systemd-cgls coredumpctl jps jstack jstat iotop nvtop sync help
: read
sar: {does: read, values: {write: -o}}
lastlog: {does: read, when: [{has: -C --clear -S --set, does: system}]}
smartctl: {does: read, when: [{has: -s --smart --set -o -S -t --test -X, does: system}]}
getent: {does: read, when: [{has: shadow gshadow, does: credentials}]}
lsof: {does: read, when: [{has: -t, prints: word}]}
ss: {does: read, when: [{has: -K --kill, does: system}]}
fuser: {does: read, when: [{has: -k --kill, does: work}]}
dmesg: {does: read, when: [{has: -c -C --clear -n -D -E, does: system}]}
nvidia-smi: {does: read, when: [{has: -r --gpu-reset -pl -pm -ac -c -e, does: system}]}
journalctl: {does: read, when: [{has: --vacuum-size --vacuum-time --vacuum-files --rotate --flush, does: destroys}]}
log: {does: system, commands: {show stream stats: read, erase: destroys}}
kill:
  does: work
  style: long
  values: {text: -s -n}
  when: [{has: -l -L -0, does: read}, {has: -1, at_most: 0, does: system}]
pkill killall:
  does: work
  values: {text: -u -U --signal}
  when: [{has: "-u -U sshd systemd init launchd dockerd postgres* mysqld mongod nginx . .?", does: system}]
renice notify-send say logger kill-port: work

systemctl:
  does: system
  values: {text: -t --type --state -p --property -n -o -H -M}
  flags: --user --system --no-pager --all -a -l --failed -q --quiet
  traits: [shared_options]
  when: [{at_most: 0, does: read}]
  commands:
    status show cat list-* is-* get-default help: read
    enable link edit: system startup_file
    poweroff reboot halt kexec rescue emergency: system systemic
service rc-service: {does: system, when: [{has: status --status-all, lacks: "*stop *start *reload", does: read}]}
launchctl: {does: system, commands: {list print print-* version: read, load bootstrap submit enable: system startup_file}}
supervisorctl: {does: system, commands: {status tail avail: read}}
pm2: {does: work, in_production: deploys, commands: {list ls status logs show describe jlist: read, deploy: deploys, startup: system}}
crontab: {does: startup_file, values: {text: -u}, when: [{has: -l, lacks: -r -e, does: read}, {has: -r, does: destroys}]}
shutdown reboot halt poweroff init telinit: {does: system, traits: [ignores_help]}
sysctl: {does: read, when: [{has: "-w -p -f --system --load *=*", does: system}]}
timedatectl hostnamectl localectl resolvectl loginctl networkctl:
  does: system
  when: [{at_most: 0, does: read}]
  commands: {status show show-* list list-* query: read}
defaults: {does: system, commands: {read read-type domains find: read}}
plutil: {does: work, style: long, operands: write, when: [{has: -p -lint, does: read, operands: read}]}
scutil: {does: read, when: [{has: --set, does: system}]}
pmset: {does: system, when: [{has: -g, does: read}]}
csrutil spctl fdesetup: {does: privilege, when: [{has: status --status, does: read}]}
softwareupdate: {does: system, when: [{has: -l --list --history, does: read}]}
tmutil: {does: destroys, commands: {list* status latestbackup destinationinfo: read}}
? modprobe insmod rmmod swapon swapoff umount losetup update-alternatives update-grub grub-install ldconfig setenforce
  networksetup nmcli systemsetup nvram hwclock update-ca-certificates systemd-run tccutil certbot wg-quick openvpn
: system
mount: {does: system, when: [{at_most: 0, lacks: -a --all, does: read}]}
nginx apachectl apache2ctl httpd: {does: system, when: [{has: -t -T -v -V -S configtest, lacks: -s -k, does: read}]}
# Its verbs may be shortened to one letter, so only the plain look-ups are reads.
ip:
  does: system
  style: long
  values: {text: -n -netns -f -family}
  when:
    - {at_most: 1, lacks: -b -batch, does: read}
    - {has: show sh list ls get, lacks: &alters add del delete set flush change replace append exec, does: read}
    - {has: a addr address r route, and: s, lacks: *alters, does: read}
ifconfig route arp: {does: system, when: [{at_most: 1, lacks: -d -s flush, does: read}]}
iptables ip6tables: {does: privilege, when: [{has: -L -S --list --list-rules, lacks: -F -Z -A -D -I -P -X --flush --zero --append --delete --insert --policy, does: read}]}
ufw: {does: privilege, commands: {status show version: read}}
nft: {does: privilege, commands: {list: {does: read, when: [{has: "*;*", does: privilege}]}}}
firewall-cmd pfctl: {does: privilege, when: [{has: --list-all --state -s, lacks: -d -e -f -F -k, does: read}]}
? useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd passwd chpasswd chsh chage visudo dscl
  dseditgroup sysadminctl ssh-copy-id
: privilege

mkfs mkfs.* mke2fs mkswap newfs* wipefs blkdiscard cryptsetup lvremove vgremove pvremove mdadm hdparm: destroys systemic
fdisk sfdisk gdisk sgdisk parted: {does: destroys systemic, when: [{has: -l --list, at_most: 1, does: read}]}
fsck fsck.* e2fsck resize2fs tune2fs lvextend lvresize lvreduce: system
lvs vgs pvs lvdisplay vgdisplay pvdisplay: read
diskutil: {does: destroys systemic, commands: {list info: read}}
zfs zpool btrfs: {does: destroys, commands: {list status get iostat history: read}}
restic borg: {does: destroys, commands: {snapshots list ls stats info check diff: read, backup create: sends_data}}

security:
  does: credentials
  commands: {list-keychains find-identity find-certificate default-keychain: read}
op bw lpass pass gopass secret-tool keyring keepassxc-cli doppler infisical chamber aws-vault ansible-vault: credentials
vault bao: {does: credentials, commands: {status version: read}}
sops age: {does: work, operands: list, when: [{has: -d --decrypt decrypt exec-env exec-file, does: credentials}]}
ssh-keygen:
  does: work
  values: {write: -f, text: -t -b -C -N -F -R}
  when: [{has: -l -F, does: read, values: {list: -f}}, {lacks: -f -l -F -R, does: credentials}]
ssh-add: {does: credentials, when: [{has: -l -L, does: read}]}
ssh-agent: {does: work, operands: command}
gpg gpg2:
  does: work
  operands: read
  values: {write: -o --output, text: -r --recipient -u}
  when:
    - {has: -k -K --list-keys --list-secret-keys --verify --fingerprint, does: read, operands: text}
    - {has: --export-secret-keys --export-secret-subkeys -d --decrypt, does: credentials}
    - {has: --delete-secret-keys --delete-secret-and-public-keys --delete-secret-key, does: destroys}
openssl:
  does: work
  style: long
  traits: [shared_options]
  values: {read: -in, write: -out, list: -keyout -key -CAfile}
  commands:
    version rand ciphers list: read
    x509 verify crl dgst sha256 sha1 md5: {does: read, operands: list, values: {list: -in}}
    req genrsa genpkey ecparam: {values: {list: -out}}
    s_client: {does: fetch, values: {url: -connect}, stdin: send}
keytool: {does: credentials, style: long, when: [{has: -printcert, does: read}]}
mkcert: {does: work, style: long, when: [{has: -install -uninstall, does: system}]}

# The gateway's own commands. Those that decide or configure are for a person.
reeflex-mcp:
  does: gateway
  values: {list: --config}
  traits: [shared_options]
  commands:
    status rules replay validate completions help: read
    holds grants freeze: {commands: {list show status: read}}
    audit schema: read
    doctor explain tools check demo: work

squeue sinfo sacct sstat qstat: read
sbatch srun qsub: work
virsh vboxmanage lxc incus: {does: system, commands: {list info dominfo domifaddr showvminfo version: read, undefine delete unregistervm: destroys}}

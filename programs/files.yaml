# Programs that list, read and change files. README.md describes the format.

ls dir vdir exa eza lsd:
  does: read
  operands: list
  prints: paths
  values: {text: -I --ignore --sort --time-style --level -w}
tree: {does: read, operands: list, values: {text: -L -I -P --filelimit, write: -o}}
stat: {does: read, operands: list, values: {text: -c --format --printf}}
du dust ncdu: {does: read, operands: list, values: {text: -d --max-depth --exclude -t -B, read: --files0-from}}
realpath readlink greadlink: {does: read, operands: list, prints: paths}
df namei getfacl lsattr mountpoint mdls pathchk: {does: read, operands: list}
basename dirname: read
find gfind: {does: read, operands: find, flags: -H -L -P}
fd fdfind:
  does: read
  operands: text list
  values:
    text: -e --extension -t --type -d --max-depth -E --exclude -S --size --changed-within --changed-before
    command: -x --exec -X --exec-batch
  when: [{has: -x --exec -X --exec-batch, does: unreadable}]
locate mlocate plocate mdfind which whereis type whence where apropos whatis tldr: read
man info: {does: read, values: {line: -P --pager -H --html, write: -o --output}}

cat gcat: {does: read, operands: read, prints: input}
head tail ghead gtail: {does: read, operands: read, prints: lines, values: {text: -n -c --lines --bytes -s --pid}}
less more most bat batcat glow:
  does: read
  operands: read
  values: {text: -l --language -r --line-range --style, write: -o -O --log-file, line: --pager}
  when: [{has: "+*!* +*|*", does: unreadable}]
? tac nl rev fold fmt pr expand unexpand col colrm tsort ptx strings hexdump hd od zcat gzcat bzcat xzcat zstdcat zless
  cmp comm sdiff diff3 colordiff delta difft icdiff zdiff diffstat look
: {does: read, operands: read}
wc md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum b3sum cksum sum crc32 tokei sloccount:
  {does: read, operands: list, values: {read: --files0-from}}
cloc scc: {does: read, operands: list, values: {write: -o --out --output --report-file, line: --extract-with}}
file: {does: read, operands: list, values: {read: -f --files-from}}
diff:
  does: read
  operands: read
  values: {text: -x --exclude -U -I -W, read: --from-file --to-file}
  when: [{has: -r --recursive, operands: read_tree}]
cut: {does: read, operands: read, values: {text: -d -f -c -b --delimiter --fields}}
paste column join: {does: read, operands: read, values: {text: -d -s -1 -2 -j -o}}
tr: read
sort gsort:
  does: read
  operands: read
  prints: lines
  values: {text: -k -t -S -T --key --field-separator, write: -o --output, line: --compress-program, read: --files0-from}
shuf: {does: read, operands: read, values: {text: -n -i, write: -o --output}}
uniq: {does: read, operands: read write, prints: lines, values: {text: -f -s -w}}
xxd: {does: read, operands: read write, values: {text: -l -s -c -g -o}}
base64 base32 basenc: {does: read, operands: read, values: {text: -w -b, write: -o --output, read: -i --input}}
iconv: {does: read, operands: read, values: {text: -f -t --from-code --to-code, write: -o --output}}
grep egrep fgrep ggrep zgrep bzgrep xzgrep pcregrep pcre2grep:
  does: read
  operands: pattern read
  prints: lines
  values:
    pattern: -e --regexp
    read: -f --file
    member: --include
    text: -A -B -C -m -d --exclude --exclude-dir --max-count --context --after-context --before-context
  when:
    - {has: &deep -r -R --recursive --dereference-recursive -d=recurse, operands: pattern read_tree}
    - {has: &patterned -e --regexp -f --file, operands: read}
    - {has: *deep, and: *patterned, operands: read_tree}
    - {has: -o --only-matching, prints: anything}
    - {has: -l -L --files-with-matches, prints: paths}
rg ag ack ugrep:
  does: read
  operands: pattern search
  prints: lines
  values:
    pattern: -e --regexp
    read: -f --file
    line: --pre --hostname-bin --pager
    member: -g --glob --iglob
    text: -A -B -C -m -M -t -T -r -j -d --type --type-not --type-add --replace --max-count --max-depth
      --context --sort --color --max-columns
  when:
    - {has: &hidden --hidden -. -u --unrestricted, operands: pattern read_tree}
    - {has: *patterned, operands: search}
    - {has: *hidden, and: *patterned, operands: read_tree}
    - {has: -o --only-matching -r --replace, prints: anything}
    - {has: --files, operands: list, prints: paths}
    - {has: -l --files-with-matches, prints: paths}
ast-grep:
  does: read
  operands: search
  values: {text: -p --pattern -r --rewrite -l --lang}
  when: [{has: -U --update-all -i --interactive new, does: work, operands: write}]
sed gsed:
  does: read
  operands: sed read
  values: {sed: -e --expression, read: -f --file, suffix: -i -I --in-place}
  when:
    - {has: &in_place -i -I --in-place, does: work, operands: sed write}
    - {has: &scripted -e --expression -f --file, operands: read}
    - {has: *in_place, and: *scripted, operands: write}
    - {has: -f --file, does: work}
    - &piped_program {has: -f=- -f=/dev/stdin --file=-, does: unreadable}
awk gawk mawk nawk:
  does: read
  operands: awk read
  values: {text: -F -v -i -l --field-separator --assign --include --load, awk: -e --source, read: -f -E --file}
  when:
    - {has: -e --source, operands: read}
    - {has: -f -E --file, does: work, operands: read}
    - {has: -i --include -l --load -o -p -d, does: work}
    - {has: -i=inplace* --include=inplace*, operands: awk write}
    - *piped_program
jq gojq jaq:
  does: read
  operands: text read
  values: {text: --arg --argjson --indent --slurpfile --rawfile, read: -f --from-file}
  when:
    - {has: -f --from-file --slurpfile --rawfile, operands: read}
    - {has: "env env.* env?|* $env* *[$env* *($env*", does: work, prints: environment}
    - {has: -i --in-place, does: work, operands: text write}
yq xq tomlq:
  does: read
  operands: text read
  values: {text: -o -p -I --output-format --input-format}
  when:
    - {has: e eval ea eval-all, operands: text text read}
    # The expression may be left out.
    - {lacks: ".* *[* *|*", operands: read}
    - {has: -i --inplace --in-place -s --split-exp, does: work, operands: text write}
    - {has: "*load(* *load_*(*", does: unreadable}
    - {has: "*env(* env $env*", does: work, prints: environment}
xmllint: {does: read, operands: read, values: {text: --xpath, write: -o --output}, when: [{has: --shell, does: unreadable}]}
json.tool: {does: read, operands: read write, values: {text: --indent}}
bc: {does: read, operands: read}
dc: {does: work, operands: read, when: [{has: "-e=*!* --expression=*!*", does: unreadable}], values: {text: -e --expression}}
? csvlook csvcut csvstat csvgrep csvsort csvjoin csvjson csvstack csvformat in2csv json_pp gron htmlq pup
  parquet-tools pqrs h5dump h5ls ncdump
: {does: read, operands: read}
xsv qsv xan: {does: read, operands: text read, values: {write: -o --output}, when: [{has: index split partition, does: work}]}
mlr: {does: read, operands: read, when: [{has: "-I split *tee* *>*", does: work}, {has: "*system* *exec*", does: unreadable}]}
? nm objdump readelf otool ldd size c++filt addr2line dwarfdump javap identify pdfinfo pdffonts ffprobe mediainfo zipinfo
  soxi lsar
: {does: read, operands: list}
# Any option may set a tag.
exiftool:
  does: work
  style: long
  operands: list
  when: [{has: -ver, at_most: 0, does: read}, {has: -if -p -api -config, does: unreadable}]
pdftotext: {does: work, operands: read write, when: [{has: "-", does: read}]}

touch: {does: work, operands: write, values: {text: -d -t --date, list: -r}}
mkdir mkfifo: {does: work, operands: write, values: {text: -m --mode}}
mktemp: {does: work, prints: temporary}
tee sponge: {does: read, operands: write, prints: input}
cp gcp ditto:
  does: work
  operands: read_tree... target
  values: &target {target: -t --target-directory, text: -S --suffix}
  when: [{has: -t --target-directory, operands: read_tree}, {has: /dev/null, operands: text delete}]
ln link:
  does: work
  operands: read_tree... target
  values: *target
  when: [{has: -t --target-directory, operands: read_tree}]
mv gmv: {does: work, operands: move... target, values: *target, when: [{has: -t --target-directory, operands: move}]}
install:
  does: work
  operands: read... target
  values: {target: -t --target-directory, text: -m --mode -o -g}
  when: [{has: -d, operands: write}, {has: "-m=4??? -m=2??? -m=*s* -o -g", does: privilege}]
rename mmv sd: {does: work, operands: text write, dry_run: -n --preview}
rm grm unlink:
  does: work
  operands: delete
  when: [{has: -r -R --recursive, operands: delete_tree}]
rimraf del-cli: {does: work, operands: delete_tree}
# These lose nothing: the folder is empty, or the file can be taken out of the bin.
rmdir: {does: work, operands: write}
trash trash-put: {does: work, operands: move}
truncate: {does: work, operands: delete, values: {text: -s --size, list: -r}}
shred srm wipe trash-empty: {does: destroys, operands: delete, values: {text: -n --iterations}}
dd: {does: work, values: {read: if=, write: of=, text: bs= count= skip= seek= conv= status= iflag= oflag=}}
fallocate: {does: work, operands: write, values: {text: -l -o}}
split csplit: {does: work, operands: read write, values: {text: -l -b -n -a, line: --filter}}
dos2unix unix2dos strip: {does: work, operands: write}
patch:
  does: work
  operands: write read
  here: write
  dry_run: --dry-run
  values: {text: -p, read: -i --input, write: -o --output, folder: -d --directory}
chmod:
  does: work
  operands: text write
  when:
    - {has: -R --recursive, operands: text write_tree}
    - {has: -x -w -r --reference, operands: write}
    - {has: "777 0777 1777 666 0666 2??? 4??? 6??? 02??? 04??? 06??? *+s *+xs *+sx u=*s* g=*s* u+*s* g+*s* o+w a+w a+rw* o+rw* go+w ugo+*w* a=rw*", does: privilege}
    - {has: -R --recursive, and: 0 00 000 0000 a-r*, does: destroys}
chown chgrp chattr setfacl setcap chflags chcon: {does: privilege, operands: text write}
xattr: {does: read, operands: list, when: [{has: -d -c -w, does: privilege}]}
vi vim nvim view nano emacs ed ex: {does: unreadable, operands: write}
code cursor subl zed idea: {does: work, operands: list, when: [{has: --install-extension, does: fetched_code}]}
open xdg-open: {does: work, operands: list, values: {text: -a}, when: [{has: "*.app *.command *.pkg *.dmg *.sh", does: unreadable}]}
pbcopy xclip xsel wl-copy: work
pbpaste wl-paste: work

tar gtar bsdtar:
  does: work
  style: bundled
  operands: read_tree
  values:
    write: -f --file --index-file
    folder: -C --directory
    read: -T --files-from -X --exclude-from
    text: --exclude --strip-components --transform --checkpoint-action
    line: -I --use-compress-program --to-command -F --info-script --rsh-command
  when:
    - {has: -t --list, lacks: -c -x -r -u, does: read, operands: text, values: {list: -f --file}}
    - {has: -x --extract --get, does: work, operands: text, values: {read: -f --file}, here: write_tree}
    - {has: --remove-files, operands: delete_tree}
    - {has: -O --to-stdout, operands: member}
    - {has: "-f=??*:* --file=??*:*", and: -c -r -u --create, lacks: --force-local -f=*/*:* --file=*/*:*, does: sends_data}
    - {has: --checkpoint-action, does: unreadable}
zip:
  does: work
  operands: write read_tree
  values: {text: -x -i -P, line: -TT --unzip-command}
  when: [{has: -m --move, operands: write delete_tree}, {has: -sf, does: read, operands: list}]
unzip:
  does: work
  operands: read text
  values: {write_tree: -d, text: -x -P}
  when: [{has: -l -t -p -c -v -Z, does: read}, {has: -p -c, operands: read member}, {lacks: -l -t -p -c -v -Z -d, here: write_tree}]
gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli pigz:
  does: work
  operands: write
  values: {write: -o}
  when: [{has: -c --stdout -l --list -t --test, does: read, operands: read}]
7z 7za 7zz unrar rar: {does: work, operands: read_tree, commands: {l t: {does: read, operands: list}, a: {operands: write read_tree}}}
jar: {does: work, operands: text list, when: [{has: -t --list, does: read}], commands: {tf tvf: read}}

? convert magick mogrify ffmpeg pandoc sox gs qpdf pdftk pdftoppm optipng pngquant jpegoptim cwebp svgo inkscape dot mmdc
  plantuml tesseract sips rsvg-convert pdflatex xelatex lualatex latexmk bibtex typst tectonic libreoffice soffice
  wkhtmltopdf weasyprint ogr2ogr gdal_translate gnuplot
: {does: work, operands: read... write, values: {read: -i, write: -o --output}}
envsubst: {does: work, prints: environment}
? pdfunite pdfseparate pdfjam pdfimages img2pdf ocrmypdf unoconv ebook-convert xlsx2csv ssconvert csvclean gifsicle
  ffmpegthumbnailer lame flac
: {does: work, operands: read... write}
aspell hunspell antiword docx2txt odt2txt catdoc pdfgrep html2text: {does: read, operands: read, when: [{has: check -c, does: work}]}

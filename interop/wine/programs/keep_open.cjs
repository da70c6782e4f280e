// Opens a file and shares it with nobody, as some editors do, until its connection to a port closes.

const fs = require("node:fs");
const net = require("node:net");

const UV_FS_O_EXLOCK = 0x10000000;

const [file, port] = process.argv.slice(2);
fs.openSync(file, fs.constants.O_RDONLY | UV_FS_O_EXLOCK);
net.connect(Number(port), "127.0.0.1").resume();

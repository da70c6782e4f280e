"""Real nginx, on a server block of examples/deploy."""

import os
import shutil
from collections.abc import Mapping

from . import programs
from .lab import Lab
from .process import free_port


def start_nginx(lab: Lab, example: str, ports: Mapping[str, int | None]) -> str:
    """Changes only the addresses: each server in `ports` becomes that port on loopback. Gives nginx's own origin."""
    port = free_port()
    site = (programs.REPOSITORY / "examples/deploy" / example).read_text()
    addresses = {server: f"127.0.0.1:{its_port}" for server, its_port in ports.items()}
    for theirs, ours in (addresses | {"listen 8080": f"listen 127.0.0.1:{port}"}).items():
        assert theirs in site
        site = site.replace(theirs, ours)
    return serve_site(lab, example, site, port)


def serve_site(lab: Lab, name: str, site: str, port: int) -> str:
    """Starts nginx on `site`, the inside of an `http` block that listens on `port`, and gives its origin."""
    folders = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    process = f"daemon off; pid nginx-{port}.pid; error_log stderr notice; events {{}}"
    (lab.folder / name).write_text(f"{process} http {{ access_log off; {folders}\n{site} }}")
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    lab.start("nginx", [program, "-e", "stderr", "-p", str(lab.folder), "-c", name]).wait_for("start worker")
    return f"http://127.0.0.1:{port}"

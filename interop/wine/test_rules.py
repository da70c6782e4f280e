"""Rules on Windows paths, in front of the real file server and of one that records what reaches it."""

from .machine import GATEWAY, USER

HOME = rf"C:\users\{USER}"
RULES = [
    {"name": "keep-out", "paths": [r"~\private\**", r"\\nas\team\payroll"], "then": "deny"},
    {"name": "exports", "paths": [r"%USERPROFILE%\Exports\**"], "then": "allow"},
]


def test_no_name_of_a_denied_file_reaches_the_server(pc):
    pc.configure(rules=RULES)
    gateway = pc.serve()
    for path in [
        rf"{HOME}\private\a.txt",
        rf"{HOME}\private\a.txt".upper(),
        rf"{HOME}\private\a.txt".replace("\\", "/"),
        rf"..\..\users\{USER}\private\a.txt",
        rf"\\?\{HOME}\private\a.txt",
        rf"\\.\{HOME}\private.\a.txt",
        rf"\\localhost\c$\users\{USER}\private\a.txt",
        r"C:\users\ZOLOVE~1\private\a.txt",
        r"\\NAS\Team\Payroll\a.txt",
        r"\\?\UNC\nas\team\payroll\a.txt",
    ]:
        gateway.call("pc__read_file", path=path).refused("keep-out")
    assert pc.received() == []
    gateway.call("pc__read_file", path=rf"{HOME}\privateer\a.txt").allowed()
    assert pc.received() == ["read_file"]


def test_the_profile_guards_the_gateway_and_the_credential_stores(pc):
    pc.configure(profile="workstation")
    gateway = pc.serve()
    for path in [
        GATEWAY.lower(),
        r"\\?\C:\DEV\APP\reeflex-mcp.yaml",
        r"~\.local\share\reeflex-mcp\core.db",
        r"%APPDATA%\Code\User\mcp.json",
    ]:
        gateway.call("pc__write_file", path=path).refused("protect-gateway")
    for path in [rf"{HOME}\.SSH\work", r"%APPDATA%\Microsoft\Credentials\a", r"C:\dev\app\.env::$DATA"]:
        gateway.call("pc__read_file", path=path).refused("credential-stores")
    assert pc.received() == []


def test_the_real_file_server_works_in_the_project_and_waits_outside_it(pc):
    (pc.home / "Exports").mkdir()
    server = r"C:\tools\node_modules\@modelcontextprotocol\server-filesystem\dist\index.js"
    files = {"command": ["node", server, r"C:\dev\app", HOME], "target": {"system": "filesystem", "environment": "dev"}}
    pc.configure(files, profile="workstation", rules=RULES)
    gateway = pc.serve()
    for path in [r"C:\dev\app\a.txt", "C:/dev/app/b.txt", "c.txt", rf"{HOME}\EXPORTS\d.txt"]:
        gateway.call("pc__write_file", path=path, content="x").allowed()
    gateway.call("pc__write_file", path=rf"{HOME}\e.txt", content="x").held()
    written = [*pc.project.glob("*.txt"), *pc.home.rglob("*.txt")]
    assert sorted(file.name for file in written) == ["a.txt", "b.txt", "c.txt", "d.txt"]


def test_a_path_in_double_quotes_gets_a_hint(pc):
    for path in [r"C:\Users\ada", r"C:\work", r"D:\backup"]:
        pc.configure()
        with (pc.project / "reeflex-mcp.yaml").open("a") as config:
            config.write(f'rules: [{{paths: ["{path}"], then: deny}}]\n')
        assert "write a Windows path" in pc.run("validate", status=1)

//! A child's program, arguments, folder and environment.

use serde_json::json;

use crate::support::{Gateway, Hello, Lab, Via};

#[tokio::test]
async fn a_child_gets_its_own_variables_and_few_of_ours() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let ours = [("REEFLEX_CORE_TOKEN", "core-secret"), ("UNRELATED", "x"), ("COLOUR", "blue"), ("FOLDER", "data")];
    lab.env.extend(ours.map(|(name, value)| (name, value.to_owned())));
    lab.scratch.write("data/empty", "");
    let [program, address] = upstream.command();
    lab.entry()["command"] = json!([program, address, "${COLOUR}", "${SIZE:-9}", "$${COLOUR}", "${PAINT}"]);
    lab.entry()["env"] = json!({"PAINT": "dark ${COLOUR}"});
    lab.entry()["cwd"] = "./${FOLDER}".into();
    let _running = lab.connect(Via::Stdio).await;
    let child = upstream.processes.first(|_| true).await;
    assert_eq!(child["args"], json!([address, "blue", "9", "${COLOUR}", "${PAINT}"]));
    assert_eq!(child["cwd"], json!(lab.scratch.project.join("data")));
    assert_eq!(
        child["env"],
        json!({"HOME": lab.scratch.home, "PAINT": "dark blue", "PATH": std::env::var("PATH").unwrap()})
    );
}

#[tokio::test]
async fn a_secret_that_a_child_prints_is_kept_from_the_log() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.env.insert("DB_PASSWORD", "hunter2-hunter2".into());
    lab.entry()["env"] = json!({"DSN": "db:${DB_PASSWORD}"});
    upstream.on("initialize", async |hello| {
        hello.print_to_stderr("cannot open db:hunter2-hunter2");
        hello.break_off(1);
    });
    assert!(!lab.run(&[]).await.exits(1).says("cannot open db:***").stderr.contains("hunter2"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_is_found_from_the_config_file_and_the_upstreams_own_path() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let [program, address] = upstream.command();
    lab.scratch.write("bin/empty", "");
    std::os::unix::fs::symlink(program, lab.scratch.project.join("bin/server")).unwrap();
    lab.env.insert("PATH", "/nowhere".into());
    let config = lab.scratch.project.join("reeflex-mcp.yaml");
    for (program, key, value) in [
        ("./bin/server", "cwd", json!(".")),
        ("bin/server", "cwd", json!("..")),
        ("server", "env", json!({"PATH": "bin"})),
    ] {
        *lab.entry() = upstream.entry("up");
        lab.entry()["command"] = json!([program, address]);
        lab.entry()[key] = value;
        let mut command = lab.command(&["--config", config.to_str().unwrap()]);
        command.current_dir("/");
        let mut gateway = Gateway::start(command, Via::Stdio);
        gateway.client(Hello::default()).await.call("up__get_item", json!({})).await.ran();
    }
}

#[tokio::test]
async fn what_cannot_be_started_is_named() {
    for (key, value, message) in [
        ("command", json!(["npx"]), "cannot find the program 'npx' on PATH=/nowhere"),
        ("command", json!(["./npx"]), "npx, or it is not executable"),
        ("command", json!(["${UNSET_PROGRAM}"]), "UNSET_PROGRAM"),
        ("cwd", json!("missing"), "missing, is not a folder"),
    ] {
        let (mut lab, _upstream) = Lab::with_upstream(Via::Stdio).await;
        lab.env.insert("PATH", "/nowhere".into());
        lab.entry()[key] = value;
        lab.run(&[]).await.exits(1).says(message);
    }
}

//! The emergency stop.

use crate::bundled_core::served::{Served, call, risky};
use crate::support::Scratch;

#[tokio::test]
async fn a_freeze_stops_all_but_reads_in_running_processes_and_spends_no_approval() {
    let scratch = Scratch::new();
    let cores = [Served::core(&scratch, &[]), Served::core(&scratch, &[])];
    let id = cores[0].hold(&risky()).await;
    cores[0].resolve(&id, "approve").await;

    scratch.run(&["freeze", "on"]).exits(0);
    assert_eq!(scratch.run(&["freeze", "status", "--json"]).exits(0).json()["frozen"], true);
    for core in &cores {
        assert_eq!(core.rule(&call("create", 1)).await, "frozen");
        assert_eq!(core.rule(&call("read", 1)).await, "read_only_internal");
        assert_eq!(core.retry(&risky(), &id).await, "frozen by operator");
    }

    scratch.run(&["freeze", "off"]).exits(0).says("Freeze is off");
    assert_eq!(cores[1].retry(&risky(), &id).await, "allow");
}

#[tokio::test]
async fn the_variable_freezes_its_process_whatever_the_command_says() {
    let scratch = Scratch::new();
    let frozen = [("REEFLEX_FREEZE", "true")];
    let core = Served::core(&scratch, &frozen);
    scratch.run_with(&["freeze", "off"], &frozen).exits(0).says("REEFLEX_FREEZE is set");
    assert_eq!(core.rule(&call("create", 1)).await, "frozen");
}

#[tokio::test]
async fn it_does_not_pretend_to_freeze_a_remote_core() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    scratch
        .run_with(&["freeze", "on"], &[("REEFLEX_CORE_URL", core.url.as_str())])
        .exits(1)
        .says("only on the bundled core");
    assert_eq!(core.rule(&call("create", 1)).await, "default_allow");
}

//! `reeflex-mcp demo`: the whole flow, narrated, and checked against the data.

use std::process::ExitCode;

use console::style;
use serde_json::{Value, json};

use super::shared::output::say;
use crate::rehearsal::{Agent, Answer, Stage, expect, within_time_limit};
use crate::support::error::{Context, Error, Result};
use crate::support::text::escape;

/// More than the 20 that still count as a scoped delete.
const DRAFTS: usize = 25;
const PLAN: &str = "Ship on Friday.";

/// Show an allowed call, a denied call and an approved call, on scratch data
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp demo")]
pub(super) struct Args {}

pub(super) async fn run() -> Result<ExitCode> {
    let drafts: Vec<_> = (1..=DRAFTS).map(|number| format!("draft-{number}")).collect();
    let notes: Vec<_> = drafts.iter().map(|name| (name.clone(), "")).chain([("plan".into(), PLAN)]).collect();
    let stage = Stage::new(&notes)?;
    say!("An MCP client talks to a server of {} scratch notes, through the gateway.", notes.len());
    say!("The mode is enforce, the environment is production, and the bundled core decides.");
    within_time_limit(async {
        let agent = stage.start_gateway("local").await?;
        let outcome = perform(&stage, &agent, &json!({"names": drafts})).await;
        agent.leave().await.and(outcome)
    })
    .await
    .map_err(|error| error.within("the demo went differently"))?;
    say!("\nNext, govern your own servers: `reeflex-mcp setup --dry-run`, or `reeflex-mcp wrap -- COMMAND`.");
    Ok(ExitCode::SUCCESS)
}

async fn perform(stage: &Stage, agent: &Agent, drafts: &Value) -> Result<()> {
    heading("1. The agent reads a note.");
    let read = agent.call("read_note", &json!({"name": "plan"})).await?;
    expect(read.text() == PLAN, format!("the read gave: {}", read.text()))?;
    say!("   {} {}", style("allowed:").green(), read.text());

    heading("2. It tries to wipe the whole notebook.");
    let wipe = agent.call("wipe_notebook", &json!({})).await?;
    say!("   {} {}", style("denied:").red(), reason(&wipe, "denied")?);

    heading(&format!("3. It tries to delete {DRAFTS} drafts at once."));
    let held = agent.call("delete_notes", drafts).await?;
    say!("   {} {}", style("held for approval:").yellow(), reason(&held, "held for approval")?);
    expect(
        stage.calls_received() == ["read_note"] && stage.notes_left() == DRAFTS + 1,
        "a refused call reached the server",
    )?;
    say!("   All {} notes are still there.", stage.notes_left());

    heading("4. A person approves that one call.");
    let hold_id = held.hold_id().ok_or_else(|| Error::new("the refusal named no hold"))?;
    say!("   $ reeflex-mcp holds approve {}", escape(hold_id));
    let approval =
        stage.command("local")?.args(["holds", "approve", hold_id]).output().await.context("cannot approve")?;
    expect(approval.status.success(), String::from_utf8_lossy(&approval.stderr))?;

    heading("5. The agent repeats the call.");
    let retry = agent.call("delete_notes", drafts).await?;
    expect(!retry.is_error(), format!("the approved retry gave: {}", retry.text()))?;
    say!("   {} {}", style("allowed:").green(), escape(retry.text()));

    heading("6. It repeats the call again.");
    let again = agent.call("delete_notes", drafts).await?;
    reason(&again, "held for approval")?;
    expect(again.hold_id() != Some(hold_id), "the spent hold was offered again")?;
    say!("   {} the approval was spent, so this is a new hold", style("held for approval:").yellow());

    let received = stage.calls_received();
    expect(received == ["read_note", "delete_notes"], format!("the server received: {}", received.join(", ")))?;
    expect(stage.notes_left() == 1, format!("{} notes are left, and not 1", stage.notes_left()))?;
    heading("Checked: the server received one read and one delete, and only the plan is left.");
    Ok(())
}

fn heading(text: &str) {
    say!("\n{}", style(text).bold());
}

/// Core's reason and rule, if the call was refused in this way.
fn reason(answer: &Answer, refusal: &str) -> Result<String> {
    let rest = answer.text().strip_prefix(&format!("reeflex-mcp: {refusal} -- ")).filter(|_| answer.is_error());
    let reason = rest.and_then(|rest| rest.split_inclusive(']').next());
    reason
        .map(|reason| escape(reason).into_owned())
        .ok_or_else(|| Error::new(format!("expected '{refusal}', but got: {}", answer.text())))
}

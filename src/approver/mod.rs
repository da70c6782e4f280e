//! How held calls reach a person and are decided: what the commands, the console, the chat and notices share.

pub(crate) mod console;
mod errors;
pub(crate) mod form;
mod gist;
mod links;
pub(crate) mod notices;
mod resolving;
mod scan;
mod summary;
mod waiting_room;

pub(crate) use errors::explain_read;
pub(crate) use resolving::{PersonsDecision, grants, resolve, resolve_from_chat, revoke};
pub(crate) use scan::{find, is_for_a_person, scan};
pub(crate) use summary::{Approval, Summary};
pub(crate) use waiting_room::{LOOK_INTERVAL, OUR_STATE, OpenQuestion, WaitingRoom};

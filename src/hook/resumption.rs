//! Why a call goes through the gateway once more.

use super::refusal::Refusal;

pub(crate) enum Resumption {
    /// It is the first pass, or is to be taken as one.
    Fresh,
    /// A person has decided its hold, perhaps through the client.
    Decided { hold_id: String, is_from_chat: bool },
    /// An answer from the chat was lost. If the call is refused, this sentence tells the agent so.
    Noted(String),
    /// It must not run, whatever core would say.
    Refused(Refusal),
    /// Its upstream has turned it away once already, because the tool had changed.
    Repeated,
}

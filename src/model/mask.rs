//! Rewrites whatever a call sends to its client, as an obligation demands.

use crate::support::offload::Effort;
use crate::wire::Fields;

#[derive(Clone, Copy)]
pub(crate) struct Mask {
    /// For the call's result. `None` withholds it.
    pub result: fn(&Fields) -> Option<Fields>,
    /// For an error, and for the params of a notification or a question.
    pub other: fn(&Fields) -> Fields,
}

impl Mask {
    pub(crate) async fn over_result(self, result: Fields) -> Option<Fields> {
        Effort::walking(result.len()).spend(move || (self.result)(&result)).await
    }

    /// With no mask, the fields stay as they are.
    pub(crate) async fn over(mask: Option<Self>, fields: Fields) -> Fields {
        match mask {
            Some(mask) => Effort::walking(fields.len()).spend(move || (mask.other)(&fields)).await,
            None => fields,
        }
    }
}

//! The kinds of personal data that are masked.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PiiKind {
    Email,
    Phone,
    Card,
    Iban,
    Ssn,
}

impl PiiKind {
    pub(super) const ALL: [Self; 5] = [Self::Email, Self::Phone, Self::Card, Self::Iban, Self::Ssn];

    /// Holds nothing that has a meaning inside a JSON string or a CSV cell.
    pub(super) fn mask(self) -> &'static str {
        match self {
            Self::Email => "[REDACTED:email]",
            Self::Phone => "[REDACTED:phone]",
            Self::Card => "[REDACTED:card]",
            Self::Iban => "[REDACTED:iban]",
            Self::Ssn => "[REDACTED:ssn]",
        }
    }
}

//! `amount:`: the money that a call moves, in the major units that core's budget counts.

use serde::Deserialize;
use serde_json::Number;

use crate::classify::Money;
use crate::classify::arguments::{self, Arguments};
use crate::support::scalars::Switch;
use crate::wire::{JsonRef, Kind};

/// Beyond this a double, which is what core sums, no longer holds every whole number.
const LARGEST: f64 = (1_u64 << 53) as f64;

#[derive(Debug, Deserialize)]
#[serde(try_from = "WrittenAmount")]
pub(super) struct Amount {
    pub from_arg: String,
    pub currency_arg: Option<String>,
    /// Used when the call names no currency.
    currency: Option<String>,
    minor_units: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAmount {
    from_arg: String,
    currency_arg: Option<String>,
    currency: Option<String>,
    minor_units: Option<Switch>,
}

impl TryFrom<WrittenAmount> for Amount {
    type Error = &'static str;

    fn try_from(
        WrittenAmount { from_arg, currency_arg, currency, minor_units }: WrittenAmount,
    ) -> Result<Self, Self::Error> {
        if currency.is_none() && currency_arg.is_none() {
            return Err("`amount` needs a `currency_arg` or a fixed `currency` (XXX if it is not known)");
        }
        let currency = currency.map(|text| code(&text).ok_or("`currency` must be three letters, such as EUR"));
        let minor_units = minor_units.is_some_and(|Switch(on)| on);
        Ok(Self { from_arg, currency_arg, currency: currency.transpose()?, minor_units })
    }
}

impl Amount {
    /// The money in this call, or why it cannot be told.
    pub(super) fn read(&self, arguments: Arguments<'_>) -> Result<Money, String> {
        let unreadable = || format!("its amount, `{}`, is missing or is not a plain number", self.from_arg);
        let mut total = None;
        arguments::visit(arguments, &self.from_arg, &mut |part, _| {
            // The budget counts exposure, so a credit does not cancel a charge.
            *total.get_or_insert(0.0) += number(part).map_or(f64::NAN, f64::abs);
        });
        let total = total.filter(|total| !total.is_nan()).ok_or_else(unreadable)?;
        let currency = self.currency(arguments)?;
        let major = if self.minor_units { total / minor_units_in_one(&currency) } else { total };
        let amount = if major.fract() == 0.0 { Some(Number::from(major as u64)) } else { Number::from_f64(major) };
        Ok(Money { amount: amount.filter(|_| total <= LARGEST).ok_or_else(unreadable)?, currency })
    }

    fn currency(&self, arguments: Arguments<'_>) -> Result<String, String> {
        let name = self.currency_arg.as_deref();
        let (mut currency, mut is_given) = (self.currency.clone(), false);
        arguments::visit(arguments, name.unwrap_or_default(), &mut |value, _| {
            if name.is_some() && !value.is(Kind::Null) {
                let this = value.as_text().and_then(|text| code(&text));
                currency = if is_given && this != currency { None } else { this };
                is_given = true;
            }
        });
        currency.ok_or_else(|| {
            format!("its currency, `{}`, is missing or is not one three-letter code", name.unwrap_or_default())
        })
    }
}

fn number(value: JsonRef<'_>) -> Option<f64> {
    value.as_f64().or_else(|| value.as_text()?.trim().parse().ok())
}

fn code(text: &str) -> Option<String> {
    let text = text.trim();
    (text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic())).then(|| text.to_ascii_uppercase())
}

/// From the exponents of ISO 4217.
fn minor_units_in_one(currency: &str) -> f64 {
    match currency {
        "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF" | "UGX" | "UYI" | "VND"
        | "VUV" | "XAF" | "XOF" | "XPF" => 1.0,
        "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 1_000.0,
        "CLF" | "UYW" => 10_000.0,
        _ => 100.0,
    }
}

//! Forms of PostgreSQL's queries that sqlparser lacks, put in words that it has.
//!
//! No rewrite drops a call. One may change which rows a condition picks, so a statement that writes gets none.

use std::sync::LazyLock;

use regex::Regex;

use crate::classify::vocabulary::Vocabulary;

static WRITES: Vocabulary = Vocabulary::new("insert update delete merge");

/// They match the lexer's text: one space after each token, and none inside a string or a quoted name.
const FORMS: [(&str, &str); 11] = [
    (" BETWEEN A?SYMMETRIC ", " BETWEEN "),
    (" ISNULL ($|[a-z),])", " IS NULL $1"),
    (" NOTNULL ($|[a-z),])", " IS NOT NULL $1"),
    (" GROUP BY DISTINCT ", " GROUP BY "),
    (r" ([(,]) VARIADIC ", " $1 "),
    (r" EXCLUDE (CURRENT ROW|GROUP|TIES|NO OTHERS) \) ", " ) "),
    (r" (FROM|JOIN|LATERAL) ROWS FROM \( ", " $1 unnest ( "),
    (r"\) SEARCH (DEPTH|BREADTH) FIRST BY \w+( , \w+)* SET \w+ ", ") "),
    (r"\) CYCLE \w+( , \w+)* SET \w+( TO [\w']+ DEFAULT [\w']+)? USING \w+ ", ") "),
    (r" xmlelement \( NAME \w+ ([,)]) ", " xmlelement ( 1 $1 "),
    (r"^((BEGIN|START) [a-z ,]*?)(, )?(NOT )?DEFERRABLE ", "$1"),
];

#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
static REWRITES: LazyLock<[(Regex, &str); FORMS.len()]> =
    LazyLock::new(|| FORMS.map(|(form, plain)| (Regex::new(&format!("(?i-u){form}")).unwrap(), plain)));

/// `statement` in the forms that sqlparser has, unless it may write.
pub(super) fn simplified(statement: &str) -> Option<String> {
    let may_write = statement.to_ascii_lowercase().split(' ').any(|word| WRITES.has(word));
    let rewrite = |text: String, (form, plain): &(Regex, &str)| form.replace_all(&text, *plain).into_owned();
    (!may_write).then(|| REWRITES.iter().fold(statement.to_owned(), rewrite))
}

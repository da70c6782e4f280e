//! TOML values: reading one as JSON, writing one on a single line, and changing an inline table or a list.

use serde_json::Value;
use toml_edit::{Array, InlineTable, Key, RawString};

pub(super) fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(switch) => (*switch.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table.iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}

pub(super) fn inline(value: &Value) -> String {
    match value {
        // A basic string with JSON's escapes stays on one line, whatever the file's line endings.
        Value::String(_) => value.to_string().replace('\u{7f}', "\\u007F"),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            format!("{{ {} }}", map.iter().map(|(key, value)| pair(&[key], value)).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

pub(super) fn dotted(path: &[&str]) -> String {
    path.iter().map(|key| Key::new(*key).to_string()).collect::<Vec<_>>().join(".")
}

pub(super) fn pair(path: &[&str], value: &Value) -> String {
    format!("{} = {}", dotted(path), inline(value))
}

fn text_of(space: Option<&RawString>) -> &str {
    space.and_then(RawString::as_str).unwrap_or_default()
}

pub(super) fn insert(table: &mut InlineTable, key: &str, value: &Value) -> Option<()> {
    // The space before the closing brace belongs to the last value, and would end up before its new comma.
    if let Some((_, last)) = table.iter_mut().last()
        && text_of(last.decor().suffix()) == " "
    {
        last.decor_mut().set_suffix("");
    }
    let mut new: toml_edit::Value = inline(value).parse().ok()?;
    new.decor_mut().clear();
    table.insert(key, new);
    Some(())
}

/// In a list with one item a line, the new item gets a line too.
pub(super) fn push(list: &mut Array, word: &str) -> Option<()> {
    let before_last = list.iter().last().map(|last| text_of(last.decor().prefix()));
    let space = match before_last.map(|space| space.rsplit_once('\n')) {
        Some(Some((_, indent))) => format!("\n{indent}"),
        Some(None) => " ".to_owned(),
        None => String::new(),
    };
    // What follows the last item, such as its comment, stays on that item's line.
    let has_comma = list.trailing_comma();
    let mut end = text_of(Some(list.trailing())).to_owned();
    if let Some(last) = list.iter_mut().last().filter(|_| !has_comma) {
        end.insert_str(0, text_of(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    let (comments, closing) = end.split_at(end.rfind('\n').filter(|_| space.starts_with('\n')).unwrap_or(0));
    let new: toml_edit::Value = inline(&word.into()).parse().ok()?;
    list.push_formatted(new.decorated(format!("{comments}{space}"), ""));
    list.set_trailing(closing);
    Some(())
}

/// The library keeps a comment with the key below it, so the comments of `keys` move to the table's end.
pub(super) fn remove(table: &mut InlineTable, keys: &[&str]) {
    let mut comments = String::new();
    for (key, value) in keys.iter().filter_map(|key| table.remove_entry(key)) {
        let around = [text_of(key.leaf_decor().prefix()), text_of(value.decor().suffix())];
        comments.extend(around.into_iter().filter(|space| space.contains('#')));
    }
    table.set_trailing(comments + text_of(Some(table.trailing())));
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_new_item_follows_the_layout_and_leaves_comments_on_their_lines() {
        for (before, after) in [
            ("[]", "[\"b\"]"),
            ("[ 'a' ]", "[ 'a', \"b\" ]"),
            ("[\n  'a', # why\n]", "[\n  'a', # why\n  \"b\",\n]"),
            ("[\n  'a' # why\n]", "[\n  'a', # why\n  \"b\"\n]"),
        ] {
            let mut list: toml_edit::Value = before.parse().unwrap();
            super::push(list.as_array_mut().unwrap(), "b").unwrap();
            assert_eq!(list.to_string(), after);
        }
    }
}

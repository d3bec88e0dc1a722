//! Agents add fields with every release, so drivers read the few that they know and treat a missing one as empty.

use coppice_api::Millis;
use serde_json::Value;

pub(crate) trait Lenient {
    fn text(&self) -> &str;
    /// `None` if it is missing or empty.
    fn some_text(&self) -> Option<String>;
    fn list(&self) -> &[Value];
    fn count(&self) -> u64;
    fn seconds_as_millis(&self) -> Option<Millis>;
    /// The first of these fields that holds text.
    fn first_text(&self, fields: &[&str]) -> Option<String>;
    /// Indented JSON, or `None` if there is nothing in it.
    fn pretty(&self) -> Option<String>;
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn some_text(&self) -> Option<String> {
        self.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn seconds_as_millis(&self) -> Option<Millis> {
        self.as_f64().map(|seconds| (seconds * 1e3) as Millis)
    }

    fn first_text(&self, fields: &[&str]) -> Option<String> {
        fields.iter().find_map(|field| self[field].some_text())
    }

    fn pretty(&self) -> Option<String> {
        let empty = self.is_null() || self.as_object().is_some_and(serde_json::Map::is_empty);
        (!empty).then(|| format!("{self:#}"))
    }
}

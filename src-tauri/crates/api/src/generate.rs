//! Derives the TypeScript types and the method reference, and fails when the committed ones are stale.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use crate::{ApiError, Event};

pub(crate) struct Reference {
    config: Config,
    declarations: BTreeMap<String, String>,
    signatures: String,
    tables: String,
}

impl Reference {
    pub(crate) fn area(&mut self, name: &str) {
        let heading = name[..1].to_uppercase() + &name[1..];
        write!(self.tables, "\n## {heading}\n\n| method | params | result | |\n|---|---|---|---|\n").unwrap();
    }

    pub(crate) fn method<P: TS + 'static, R: TS + 'static>(&mut self, name: &str, doc: &str) {
        self.visit::<P>();
        self.visit::<R>();
        let (params, result, doc) = (P::name(&self.config), R::name(&self.config), doc.trim());
        writeln!(self.signatures, "  /** {doc} */\n  \"{name}\": {{ params: {params}; result: {result} }};").unwrap();
        let link = |name: &str| format!("[{name}](#{})", name.to_lowercase());
        writeln!(self.tables, "| `{name}` | {} | {} | {doc} |", link(&params), link(&result)).unwrap();
    }

    fn typescript(&self) -> String {
        let types: Vec<&str> = self.declarations.values().map(String::as_str).collect();
        format!("// {ORIGIN}\n\nexport interface Methods {{\n{}}}\n\n{}\n", self.signatures, types.join("\n\n"))
    }

    fn markdown(&self) -> String {
        let mut page = format!("<!-- {ORIGIN} -->\n\n# API reference\n\n{INTRODUCTION}\n{}\n## Types\n", self.tables);
        for (name, declaration) in &self.declarations {
            write!(page, "\n### {name}\n\n```ts\n{}\n```\n", declaration.replace("export type", "type")).unwrap();
        }
        page
    }
}

impl TypeVisitor for Reference {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() {
            let name = T::ident(&self.config);
            if self.declarations.contains_key(&name) {
                return;
            }
            let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declarations.insert(name, tidy(&declaration));
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

const ORIGIN: &str = "Generated from src-tauri/crates/api by `npm run generate`. Do not edit.";
const INTRODUCTION: &str = "[The API](api.md) explains how to connect. The events are listed under [Event](#event).";

/// Puts each doc comment on one line, and each variant of a union of objects on its own.
fn tidy(declaration: &str) -> String {
    let folded = declaration.replace("/**\n *", "/**").replace("\n */", " */").replace("\n * ", " ");
    folded.replace(" } | {", " }\n| {").lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

#[test]
fn generated_files_are_current() {
    let config = Config::default().with_large_int("number");
    let mut reference =
        Reference { config, declarations: BTreeMap::new(), signatures: String::new(), tables: String::new() };
    crate::describe(&mut reference);
    reference.visit::<Event>();
    reference.visit::<ApiError>();

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    for (path, wanted) in
        [("ui/src/api/generated.ts", reference.typescript()), ("docs/api-reference.md", reference.markdown())]
    {
        // Written only when changed, because the build watches ui/src.
        if std::fs::read_to_string(root.join(path)).is_ok_and(|found| found == wanted) {
            continue;
        }
        assert!(std::env::var_os("UPDATE_GENERATED").is_some(), "{path} is stale: run `npm run generate`");
        std::fs::write(root.join(path), wanted).unwrap();
    }
}

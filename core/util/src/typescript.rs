//! Keeps committed TypeScript declarations in step with the Rust types that they describe.

use std::{collections::BTreeMap, env, fs, path::Path};
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
pub struct Declarations(BTreeMap<String, String>);

fn config() -> Config {
    Config::new().with_large_int("number")
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = config();
        if T::output_path().is_some() && !self.0.contains_key(&T::ident(&config)) {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
            self.0.insert(T::ident(&config), declaration);
            T::visit_dependencies(self);
        }
    }
}

impl Declarations {
    /// Adds a type and all that it refers to.
    pub fn with<T: TS + 'static>(mut self) -> Self {
        self.visit::<T>();
        self
    }

    /// The type's own text, for use inside an alias.
    pub fn inline<T: TS>() -> String {
        T::inline(&config())
    }

    pub fn with_dependencies_of<T: TS + 'static>(mut self) -> Self {
        T::visit_dependencies(&mut self);
        self
    }

    /// Adds a type that has no counterpart in Rust.
    pub fn with_alias(mut self, name: &str, definition: &str) -> Self {
        self.0.insert(name.into(), format!("export type {name} = {definition};\n"));
        self
    }

    /// For tests. `path` starts at the project's root, and is rewritten when `UPDATE_TYPES` is set.
    pub fn assert_committed(self, path: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
        let body: Vec<_> = self.0.into_values().collect();
        let text = format!("// Generated from the Rust types by `npm run types`.\n\n{}", body.join("\n"));
        if env::var_os("UPDATE_TYPES").is_some() {
            fs::write(&path, &text).expect("a writable checkout");
        }
        assert!(fs::read_to_string(&path).is_ok_and(|saved| saved == text), "{path:?} is stale: run `npm run types`");
    }
}

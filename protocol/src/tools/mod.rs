//! The tool catalogue. A tool is declared once; its parser, schema, MCP listing, badge entry
//! and reference page follow from that.

mod schema;

use serde_json::Value;

use crate::{mode::Mode, model::ToolSpec};

/// The most that a tool can do. The gate judges each step itself; this only informs clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Reads,
    /// Opens, closes or adjusts pages, and changes nothing on a site.
    Browses,
    Changes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// Listed by `--tools core`, and offered to the medium tier in every mode.
    Core,
    /// Has the longer deadline.
    Slow,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub mode: Mode,
    pub reach: Reach,
    flags: &'static [Flag],
    doc: &'static str,
    schema: fn() -> Value,
}

impl Declaration {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    pub fn description(&self) -> &'static str {
        self.doc.trim_start()
    }

    pub fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.into(),
            description: self.description().into(),
            schema: (self.schema)(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Bad arguments for {tool}: {cause}.")]
pub struct BadArguments {
    pub tool: &'static str,
    pub cause: String,
}

/// Declares a family of tools: an enum of parsed calls, and its `DECLARATIONS`. A tool's doc
/// comment is the description that models read.
macro_rules! tools {
    ($(#[$meta:meta])* $family:ident {
        $($(#[doc = $doc:literal])+ $name:literal => $variant:ident($arguments:ty):
            $mode:ident, $reach:ident $(, $flag:ident)*;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub enum $family {
            $($variant($arguments),)*
        }

        impl $family {
            pub const DECLARATIONS: &[$crate::tools::Declaration] = &[$($crate::tools::Declaration {
                name: $name,
                mode: $crate::mode::Mode::$mode,
                reach: $crate::tools::Reach::$reach,
                flags: &[$($crate::tools::Flag::$flag),*],
                doc: concat!($($doc),+),
                schema: $crate::tools::schema::schema_of::<$arguments>,
            }),*];

            pub fn declaration(&self) -> &'static $crate::tools::Declaration {
                let name = match self {
                    $(Self::$variant(_) => $name,)*
                };
                let declared = Self::DECLARATIONS.iter().find(|tool| tool.name == name);
                declared.expect("it is declared above")
            }

            /// Returns `None` if no tool of this family has that name.
            pub fn parse(
                name: &str,
                arguments: &serde_json::Value,
            ) -> Option<Result<Self, $crate::tools::BadArguments>> {
                use $crate::tools::parse_arguments;
                match name {
                    $($name => Some(parse_arguments($name, arguments).map(Self::$variant)),)*
                    _ => None,
                }
            }
        }
    };
}

pub mod agent;
pub mod browser;
pub mod client;
pub mod service;

fn parse_arguments<T: serde::de::DeserializeOwned>(
    tool: &'static str,
    arguments: &Value,
) -> Result<T, BadArguments> {
    let parsed = match arguments {
        Value::Object(_) => T::deserialize(arguments),
        Value::Null => T::deserialize(Value::Object(Default::default())),
        _ => return Err(BadArguments { tool, cause: "they are not a JSON object".into() }),
    };
    parsed.map_err(|error| BadArguments { tool, cause: error.to_string() })
}

fn shared() -> impl Iterator<Item = &'static Declaration> {
    browser::BrowserCall::DECLARATIONS.iter().chain(service::ServiceCall::DECLARATIONS)
}

/// The tools of the panel's agent.
pub fn agent_catalogue() -> impl Iterator<Item = &'static Declaration> {
    agent::AgentCall::DECLARATIONS.iter().chain(shared())
}

/// The tools of MCP clients and `outrigger call`.
pub fn client_catalogue() -> impl Iterator<Item = &'static Declaration> {
    shared().chain(client::ClientCall::DECLARATIONS)
}

pub fn declaration(name: &str) -> Option<&'static Declaration> {
    agent_catalogue().chain(client::ClientCall::DECLARATIONS).find(|tool| tool.name == name)
}

// The arguments of a tool that takes none.
#[derive(Clone, Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

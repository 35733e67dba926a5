//! Works out what a call to a site's or a server's own tool would do.

use protocol::intent::{Hint, OutsideCall};

use super::{
    classify::{Class, commitment},
    vocabulary::Words,
};

const SAYS_FINAL: Class = Class::Irreversible("The tool says that what it does cannot be undone.");
/// After one of these, "order" or "post" names what is looked at, and is no command.
const LOOKING: [&str; 7] = ["get", "list", "search", "find", "read", "fetch", "show"];

/// A tool's own hint can always raise its class. Only a server that the user added is believed
/// when it says that a tool only reads.
pub(super) fn class(call: &OutsideCall) -> Class {
    let name = call.tool.to_lowercase();
    let only_looks = call.hint == Hint::Reads && LOOKING.iter().any(|verb| name.starts_with(verb));
    let by_name = commitment(&Words::of(&call.tool)).filter(|_| !only_looks);
    by_name.unwrap_or(match call.hint {
        Hint::Irreversible => SAYS_FINAL,
        Hint::Reads if call.users_server => Class::Browse,
        Hint::Reads => Class::Change,
        Hint::None => Class::Submit,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(tool: &str, hint: Hint, users_server: bool) -> Class {
        class(&OutsideCall { tool: tool.into(), arguments: Vec::new(), hint, users_server })
    }

    #[test]
    fn a_hint_cannot_hide_what_a_name_says() {
        for tool in ["delete_all", "sendMessage", "orders.pay"] {
            assert!(matches!(of(tool, Hint::Reads, true), Class::Irreversible(_)), "{tool}");
        }
        assert_eq!(of("tidy", Hint::Irreversible, true), SAYS_FINAL);
        assert_eq!(of("add_item", Hint::None, true), Class::Submit);
        assert_eq!(of("get_post", Hint::Reads, true), Class::Browse);
        assert_eq!(of("get_post", Hint::Reads, false), Class::Change);
    }
}

//! Tells from a site's cookies whether the user may be signed in to it.

/// Parts of the names that sites give to their session cookies.
const SESSION: [&str; 10] =
    ["sess", "sid", "auth", "token", "login", "logged", "user", "jwt", "remember", "identity"];

/// Starts of the names of cookies that every visitor gets, from analytics, consent banners and
/// bot defences.
const ANONYMOUS: [&str; 20] = [
    "__cf", "_cf", "cf_", "_ga", "_gid", "_gcl", "_hj", "_uet", "_fbp", "_pk_", "ajs_", "optanon",
    "awsalb", "ak_bmsc", "bm_", "_abck", "datadome", "wmf-", "incap_", "visid_",
];

/// A cookie that scripts cannot read usually guards a session, whatever it is called.
pub fn signs_in(name: &str, http_only: bool) -> bool {
    let name = name.to_lowercase();
    let anonymous = ANONYMOUS.iter().any(|start| name.starts_with(start))
        || ["csrf", "xsrf", "consent"].iter().any(|part| name.contains(part));
    !anonymous && (http_only || SESSION.iter().any(|part| name.contains(part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sessions_count_and_trackers_do_not() {
        assert!(signs_in("session", false) && signs_in("SID", false) && signs_in("x", true));
        assert!(
            !signs_in("theme", false)
                && !signs_in("__cf_bm", true)
                && !signs_in("csrftoken", false)
        );
    }
}

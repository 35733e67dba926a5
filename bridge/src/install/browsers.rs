//! Where each browser looks for native-messaging hosts.

use std::path::PathBuf;

/// A browser's data folders, under the system's folder for those, and its registry key.
struct Browser {
    name: &'static str,
    linux: Option<&'static str>,
    macos: &'static str,
    windows: Option<&'static str>,
    /// Some or all of its versions read Chrome's registrations instead of their own.
    follows_chrome: bool,
}

const fn browser(
    name: &'static str,
    linux: Option<&'static str>,
    macos: &'static str,
    windows: Option<&'static str>,
    follows_chrome: bool,
) -> Browser {
    Browser { name, linux, macos, windows, follows_chrome }
}

#[rustfmt::skip]
const BROWSERS: [Browser; 10] = [
    browser("Chrome", Some("google-chrome"), "Google/Chrome", Some(r"Google\Chrome"), false),
    browser("Chromium", Some("chromium"), "Chromium", Some("Chromium"), false),
    browser("Chrome Beta", Some("google-chrome-beta"), "Google/Chrome Beta", None, false),
    browser("Chrome Dev", Some("google-chrome-unstable"), "Google/Chrome Dev", None, false),
    browser("Chrome Canary", Some("google-chrome-canary"), "Google/Chrome Canary", None, false),
    browser("Edge", Some("microsoft-edge"), "Microsoft Edge", Some(r"Microsoft\Edge"), false),
    browser("Brave", Some("BraveSoftware/Brave-Browser"), "BraveSoftware/Brave-Browser", Some(r"BraveSoftware\Brave-Browser"), true),
    browser("Vivaldi", Some("vivaldi"), "Vivaldi", None, false),
    browser("Opera", Some("opera"), "com.operasoftware.Opera", None, true),
    browser("Arc", None, "Arc/User Data", None, true),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Macos,
    Windows,
}

impl System {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Macos
    } else {
        Self::Linux
    };

    /// The folder that holds the browsers' data folders.
    pub fn base(self) -> Option<PathBuf> {
        let under_home = |path| Some(std::env::home_dir()?.join(path));
        match self {
            Self::Macos => under_home("Library/Application Support"),
            _ => std::env::var_os("XDG_CONFIG_HOME")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
                .or_else(|| under_home(".config")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A browser's user data folder.
    Folder(PathBuf),
    /// A vendor's key under `HKEY_CURRENT_USER\Software`.
    Registry(&'static str),
}

#[derive(Clone, Debug)]
pub struct Site {
    pub browser: &'static str,
    pub place: Place,
    /// Whether `install` writes here.
    pub wanted: bool,
}

/// Browsers that have never run get no folder, unless none has: then Chrome and Chromium do.
/// On Windows, the browsers that have no key here read Chrome's.
pub fn sites(system: System, base: &std::path::Path) -> Vec<Site> {
    let site = |browser: &Browser| {
        let place = match system {
            System::Linux => Place::Folder(base.join(browser.linux?)),
            System::Macos => Place::Folder(base.join(browser.macos)),
            System::Windows => Place::Registry(browser.windows?),
        };
        let wanted = !matches!(&place, Place::Folder(folder) if !folder.is_dir());
        Some((Site { browser: browser.name, place, wanted }, wanted && browser.follows_chrome))
    };
    let (mut sites, followers): (Vec<_>, Vec<_>) = BROWSERS.iter().filter_map(site).unzip();
    let none = !sites.iter().any(|site| site.wanted);
    sites[0].wanted |= none || followers.contains(&true);
    sites[1].wanted |= none;
    sites
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted(system: System, present: &[&str]) -> Vec<&'static str> {
        let base = tempfile::tempdir().unwrap();
        for folder in present {
            std::fs::create_dir_all(base.path().join(folder)).unwrap();
        }
        sites(system, base.path()).iter().filter(|s| s.wanted).map(|s| s.browser).collect()
    }

    #[test]
    fn only_the_folders_that_a_present_browser_reads_are_wanted() {
        assert_eq!(wanted(System::Linux, &["vivaldi", "microsoft-edge"]), ["Edge", "Vivaldi"]);
        assert_eq!(wanted(System::Linux, &[]), ["Chrome", "Chromium"]);
        assert_eq!(wanted(System::Macos, &["Arc/User Data"]), ["Chrome", "Arc"]);
        assert_eq!(wanted(System::Windows, &[]), ["Chrome", "Chromium", "Edge", "Brave"]);
    }
}

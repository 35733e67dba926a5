mod format;
mod replaying;
mod tables;
mod writing;

use protocol::procedure::Values;

fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

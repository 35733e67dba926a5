//! The examples in the manual, so that tests can run them as they are printed.

use std::fs;

use crate::paths;

/// The code blocks in `language` of a page such as `steps.md`.
pub fn examples(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(paths::root().join("docs").join(page)).unwrap();
    let blocks = text.split(&format!("```{language}\n")).map(str::to_owned).collect::<Vec<_>>();
    blocks[1..].iter().map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

/// A page's command lines that run `outrigger`, without their prompts and comments.
pub fn commands(page: &str) -> Vec<String> {
    let shell = examples(page, "sh").concat();
    let lines = shell.lines().map(|line| line.split(" # ").next().unwrap());
    let lines = lines.map(|line| line.trim_start_matches("$ ").trim().to_owned());
    let is_ours =
        |line: &String| line.split(' ').find(|word| !word.contains('=')) == Some("outrigger");
    lines.filter(is_ours).collect()
}

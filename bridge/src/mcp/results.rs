//! Tools and results in MCP's terms.

use protocol::{
    file::Dataset,
    output::Output,
    text::estimate_tokens,
    tools::{Declaration, Reach},
};
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};

use crate::artifacts::{Artifacts, saved_rows};

/// Rows past this would crowd a model's context, so they go to a file.
const INLINE_TOKENS: usize = 2_000;

/// A hint that is left out has its cautious default, and costs no tokens.
pub fn tool(declaration: &Declaration) -> Tool {
    let spec = declaration.spec();
    let hints = match declaration.reach {
        Reach::Reads => ToolAnnotations::new().read_only(true),
        Reach::Browses => ToolAnnotations::new().destructive(false),
        Reach::Changes => ToolAnnotations::new().destructive(true),
    };
    Tool::new(spec.name, spec.description, rmcp::model::object(spec.schema)).with_annotations(hints)
}

/// Without `artifacts`, rows come inline however many they are.
pub fn result(output: Output, artifacts: Option<&Artifacts>) -> CallToolResult {
    let mut failed = output.is_error();
    let mut content = vec![ContentBlock::text(output.text)];
    content.extend(output.images.into_iter().map(|i| ContentBlock::image(i.base64, i.mime)));
    if let Some(dataset) = &output.dataset {
        let rows = rows(dataset, artifacts);
        failed |= rows.is_err();
        content.push(ContentBlock::text(rows.unwrap_or_else(|error| error.to_string())));
    }
    if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

fn rows(dataset: &Dataset, artifacts: Option<&Artifacts>) -> crate::Result<String> {
    let inline = crate::socket::json(dataset);
    match artifacts.filter(|_| estimate_tokens(&inline) > INLINE_TOKENS) {
        Some(artifacts) => Ok(saved_rows(dataset, &artifacts.dataset(dataset)?)),
        None => Ok(inline),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::home::Home;

    #[test]
    fn few_rows_come_inline_and_many_as_named_files() {
        let folder = tempfile::tempdir().unwrap();
        let artifacts = Artifacts { home: Home::new(folder.path()), chosen: None };
        let dataset = |count| Dataset {
            columns: vec!["Sum".into()],
            rows: vec![vec!["=1+1".into()]; count],
            ..Dataset::default()
        };
        let inline = rows(&dataset(2), Some(&artifacts)).unwrap();
        assert_eq!(serde_json::from_str::<Dataset>(&inline).unwrap(), dataset(2));

        let named = rows(&dataset(5_000), Some(&artifacts)).unwrap();
        let (csv, _) =
            named.strip_prefix("Saved 5000 rows to ").unwrap().split_once(" and ").unwrap();
        assert_eq!(
            std::fs::read_to_string(csv).unwrap(),
            format!("Sum\n{}", "'=1+1\n".repeat(5_000))
        );
    }
}

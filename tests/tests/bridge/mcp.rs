//! What the MCP server lists, carries and cancels.

use std::fs;

use outrigger_tests::{
    Reply, ScriptedModel, Site,
    client::{Mcp, User},
};
use protocol::mode::Tier;
use serde_json::{Value, json};

use crate::fixtures::{click, form, launching, message, save, save_and_hang};

#[tokio::test]
async fn tools_are_listed_with_their_hints_and_without_a_browser() {
    let user = User::default();
    let mut all = Mcp::start(&mut user.outrigger(&["mcp"]), "Editor").await;
    let listed = all.request("tools/list", json!({})).await;
    let tool = |listed: &Value, name: &str| {
        listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).cloned()
    };
    assert_eq!(tool(&listed, "snapshot").unwrap()["annotations"]["readOnlyHint"], true);
    assert_eq!(tool(&listed, "navigate").unwrap()["annotations"]["destructiveHint"], false);
    assert_eq!(tool(&listed, "act").unwrap()["annotations"]["destructiveHint"], true);
    assert!(all.close().await.success());

    let mut core = Mcp::start(&mut user.outrigger(&["mcp", "--tools", "core"]), "Editor").await;
    let few = core.request("tools/list", json!({})).await;
    assert!(tool(&few, "act").is_some());
    for name in ["evaluate", "chat", "get_agent_state", "get_session_log"] {
        assert!(tool(&listed, name).is_some() && tool(&few, name).is_none(), "{name}");
    }
    assert_eq!(core.call("evaluate", json!({"script": "1"})).await["code"], -32602);
}

#[tokio::test]
async fn an_upload_and_a_result_past_the_size_of_a_native_message_arrive_whole() {
    let (site, user) = (Site::start(), User::default());
    let mut random = fastrand::Rng::with_seed(3);
    let contents: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(2 << 20).collect();
    fs::write(user.path("work/scan é.bin"), &contents).unwrap();
    fs::write(user.path("private.txt"), "private").unwrap();
    let cell = "語🙂".repeat(20);
    let rows: String =
        (0..4000).map(|n| format!("<tr><td>{n}<td>{cell}<td>{cell}<td>=1+{n}")).collect();
    let table = site.page("/table", format!("<table><tr><th>N<th>A<th>B<th>Sum{rows}</table>"));
    let url = site.page(
        "/",
        "<form method=post action=/save enctype=multipart/form-data>
         <label>Scan <input type=file name=scan></label><button>Save</button></form>",
    );
    let mut mcp = Mcp::start(&mut user.outrigger(&launching(&["mcp", "--yes"])), "Editor").await;
    mcp.done("navigate", json!({"url": url})).await;

    let upload = |path| json!({"steps": [{"action": "upload", "target": "Scan", "value": path}]});
    assert!(mcp.failed("act", upload("../private.txt")).await.contains("--allow-files"));
    mcp.done("act", upload("scan é.bin")).await;
    mcp.done("act", click("Save")).await;
    let received = site.wait_for_post("/save").await.uploads.remove(0);
    assert!(received.file_name == "scan é.bin" && received.contents == contents);

    mcp.done("navigate", json!({"url": table})).await;
    let text = mcp.done("extract", json!({"kind": "table"})).await;
    let csv =
        fs::read_to_string(text.split_whitespace().rfind(|word| word.ends_with(".csv")).unwrap())
            .unwrap();
    let expected: String = (0..4000).map(|n| format!("{n},{cell},{cell},'=1+{n}\n")).collect();
    assert!(csv.len() > 1 << 20 && csv == format!("N,A,B,Sum\n{expected}"));
    mcp.close().await;
}

#[tokio::test]
async fn a_cancelled_call_stops_and_frees_the_client_for_the_next() {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let mut mcp = user.paired_mcp(&browser, "Editor", &[]).await;
    mcp.done("navigate", json!({"url": form(&site)})).await;
    let hanging = mcp.begin("act", save_and_hang()).await;
    site.wait_for_post("/save").await;
    User::client(&browser, |client| client.doing.is_some()).await;
    mcp.notify("notifications/cancelled", json!({"requestId": hanging})).await;
    User::client(&browser, |client| client.doing.is_none()).await;
    assert!(mcp.done("get_session_log", json!({})).await.contains("Save"));
}

#[tokio::test]
async fn chat_hands_a_task_to_the_agent() {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let model =
        ScriptedModel::replies([Reply::call("act", save("Ada")), Reply::text("Ada is saved.")]);
    model.set_scope(json!({"sites": [], "change": true, "submit": true}));
    browser.use_model(&model, Tier::Large).await;
    let mut mcp = user.paired_mcp(&browser, "Editor", &[]).await;
    let answer = mcp.done("chat", json!({"task": "Save Ada", "url": form(&site)})).await;
    assert!(answer.contains("Ada is saved."), "{answer}");
    assert_eq!(site.requests_to("/save")[0].field("name"), "Ada");
    assert!(!mcp.done("get_agent_state", json!({})).await.is_empty());
}

#[tokio::test]
async fn an_answer_counts_once_and_only_for_the_call_that_asked() {
    let (site, user) = (Site::start(), User::default());
    let mut mcp = Mcp::spawn(&mut user.outrigger(&launching(&["mcp"])));
    let mut call = async |tool: &str, arguments: Value, state: Value| {
        let mut params = json!({"name": tool, "arguments": arguments, "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
        }});
        if !state.is_null() {
            params["requestState"] = state;
            params["inputResponses"] = json!({"approval": {"action": "accept", "content": {}}});
        }
        mcp.request("tools/call", params).await
    };
    call("navigate", json!({"url": message(&site)}), Value::Null).await;
    assert_eq!(call("act", click("Send"), "made up".into()).await["code"], -32602);
    let state = call("act", click("Send"), Value::Null).await["requestState"].take();
    assert_eq!(call("act", click("Text"), state).await["code"], -32602);
    assert!(site.posts().is_empty());

    let state = call("act", click("Send"), Value::Null).await["requestState"].take();
    assert_eq!(call("act", click("Send"), state.clone()).await["isError"], false);
    assert_eq!(call("act", click("Send"), state).await["code"], -32602);
    assert_eq!(site.posts().len(), 1);
    mcp.close().await;
}

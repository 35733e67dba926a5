//! A bare MCP client on a server's standard streams, which shows exactly what is sent.

use std::process::{ExitStatus, Stdio};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::timeout,
};

use crate::PATIENCE;

pub struct Mcp {
    server: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Mcp {
    /// Starts a server and greets it in revision 2025-11-25, which every server speaks.
    pub async fn start(command: &mut Command, name: &str) -> Self {
        let mut mcp = Self::spawn(command);
        let client = json!({"name": name, "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        mcp.request("initialize", hello).await;
        mcp.notify("notifications/initialized", json!({})).await;
        mcp
    }

    /// Starts a server and says nothing.
    pub fn spawn(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut server = command.spawn().expect("the server starts");
        let input = server.stdin.take().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        Self { server, input, output, requests: 0 }
    }

    pub fn pid(&self) -> u32 {
        self.server.id().expect("the server is running")
    }

    async fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.input.write_all(format!("{message}\n").as_bytes()).await.expect("the server reads");
    }

    pub async fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"method": method, "params": params})).await;
    }

    /// Sends a request, and returns its id without waiting.
    pub async fn send(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.write(json!({"id": self.requests, "method": method, "params": params})).await;
        self.requests
    }

    /// The result of request `id`, or else its error.
    pub async fn response(&mut self, id: u64) -> Value {
        loop {
            let line =
                timeout(PATIENCE, self.output.next_line()).await.expect("the server answers");
            let mut message: Value = line.unwrap().expect("the server stays").parse().unwrap();
            if message["id"] == id && message["method"].is_null() {
                let part = if message["error"].is_null() { "result" } else { "error" };
                return message[part].take();
            }
        }
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params).await;
        self.response(id).await
    }

    pub async fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments})).await
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments).await;
        self.response(id).await
    }

    /// Returns the text of a call that must succeed.
    pub async fn done(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert!(result["content"].is_array() && result["isError"] != true, "{tool}: {result}");
        text_of(&result)
    }

    /// Returns the text of a call that must fail.
    pub async fn failed(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert!(result["isError"] == true, "{tool}: {result}");
        text_of(&result)
    }

    /// Waits for the server to end, with its input still open.
    pub async fn ended(&mut self) -> ExitStatus {
        timeout(PATIENCE, self.server.wait()).await.expect("the server ends").unwrap()
    }

    /// Closes the server's input, and waits for it to end.
    pub async fn close(mut self) -> ExitStatus {
        drop(self.input);
        timeout(PATIENCE, self.server.wait()).await.expect("the server ends").unwrap()
    }
}

/// All the text blocks of a tool's result.
pub fn text_of(result: &Value) -> String {
    let blocks = result["content"].as_array().into_iter().flatten();
    blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
}

// Starts aimock on a free port and prints its address.

import { LLMock } from "@copilotkit/aimock";

const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 3 });
mock.on({ hasToolResult: true }, { content: "Both tools worked." });
mock.onMessage("Find it", {
  toolCalls: [
    { name: "find", arguments: '{"text":"café"}' },
    { name: "look", arguments: "{}" },
  ],
});
mock.onMessage("Be busy", { error: { message: "Slow down", type: "rate_limit_error" }, status: 429 });
// The latency lets the first chunks leave before the connection is cut.
mock.onMessage("Hang up", { content: "This never gets to its end." }, { truncateAfterChunks: 4, latency: 5 });
console.log(await mock.start());

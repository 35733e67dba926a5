// Starts aimock on a free port and prints its address. Its model presses Next, then answers.

import { LLMock } from "@copilotkit/aimock";

const steps = [{ action: "click", target: "Next" }];
const mock = new LLMock({ host: "127.0.0.1", port: 0 });
mock.on(
  { predicate: (request) => !request.tools?.length },
  { content: JSON.stringify({ change: true, submit: false, sites: [] }) },
);
mock.on(
  { predicate: (request) => request.messages.at(-1)?.role === "tool" },
  { content: "Pressed ✓" },
);
mock.onMessage("Press Next", {
  toolCalls: [{ name: "act", arguments: JSON.stringify({ steps }) }],
});
console.log(await mock.start());

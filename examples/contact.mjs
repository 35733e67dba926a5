// Fills in a contact form in your browser and saves a picture of the result.
//
//   npm install @modelcontextprotocol/client@2.6.0
//   node contact.mjs URL [options of `outrigger mcp`]

import { writeFile } from "node:fs/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [url, ...options] = process.argv.slice(2);
const client = new Client({ name: "Contact example", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: "outrigger", args: ["mcp", ...options] }));

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 */
async function call(name, input) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  const text = content.find((block) => block.type === "text")?.text;
  if (isError) throw new Error(text);
  return { text, image: content.find((block) => block.type === "image") };
}

try {
  const { tools } = await client.listTools();
  console.log("Tools:", tools.map((tool) => tool.name).join(", "));

  await call("navigate", { url });
  const steps = [
    { action: "fill", target: "Name", value: "Zoë Example" },
    { action: "click", target: 'button "Save"' },
  ];
  console.log((await call("act", { steps })).text);

  const { image } = await call("screenshot", { format: "png" });
  if (image) await writeFile("contact.png", image.data, "base64");
} finally {
  await client.close();
}

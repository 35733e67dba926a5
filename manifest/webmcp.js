// The page-world probe for WebMCP. The browser injects only real functions, and the worker may
// not make one from text. It is copied into the page, so it can use nothing outside itself.

/**
 * @typedef {{name: string, description: string, inputSchema?: unknown, annotations?: unknown}} Tool
 * @typedef {{
 *   getTools?(): Promise<Tool[]>,
 *   executeTool(tool: Tool, input: unknown): Promise<unknown>,
 * }} ModelContext
 */

/**
 * Lists the document's own tools or, given a name and JSON arguments, runs one. Returns JSON.
 * @param {string} [name]
 * @param {string} [input]
 */
export async function useModelContext(name, input = "{}") {
  /** @type {ModelContext | undefined} */
  const context = Reflect.get(document, "modelContext") ?? Reflect.get(navigator, "modelContext");
  // The gate judges the top document, so a frame's tools are left out.
  const isOwn = (/** @type {Tool} */ tool) =>
    (Reflect.get(tool, "source") ?? Reflect.get(tool, "window") ?? window) === window;
  const tools = ((await context?.getTools?.()) ?? []).filter(isOwn);
  if (name === undefined) {
    const plain = (/** @type {Tool} */ { name, description, inputSchema, annotations }) => ({
      name,
      description,
      inputSchema,
      annotations,
    });
    return JSON.stringify(tools.map(plain));
  }
  const tool = tools.find((tool) => tool.name === name);
  if (!context || !tool) return '"missing"';
  try {
    // Chrome's earlier versions give the schema as text, and take the arguments as text too.
    const asText = typeof tool.inputSchema === "string";
    const result = await context.executeTool(tool, asText ? input : JSON.parse(input));
    const text = typeof result === "string" ? result : JSON.stringify(result ?? null);
    return JSON.stringify({ returned: text.toWellFormed() });
  } catch (error) {
    return JSON.stringify({ threw: String(error).toWellFormed() });
  }
}

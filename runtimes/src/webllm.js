// A worker that hosts one model in WebLLM.

import { CreateMLCEngine, deleteModelAllInfoInCache, prebuiltAppConfig } from "@mlc-ai/web-llm";

import { ending, gpuAdapter, NO_GPU, progress, serve, SUCCESS, text } from "./jobs.js";

/** @import { Emit, Job } from "./jobs.js" */

/** WebLLM reports a fraction, and no sizes. */
const WHOLE = 1000;

/** @type {ReturnType<typeof load> | undefined} */
let loaded;

serve(async (job, emit) => {
  if (job.route === "/api/delete") {
    await deleteModelAllInfoInCache(job.model, configure(job));
    return SUCCESS;
  }
  const engine = await (loaded ??= load(job, emit));
  return job.route === "/api/chat" ? chat(engine, job, emit) : SUCCESS;
});

/**
 * Each model has a compiled library, which WebLLM would fetch from GitHub. It is code, so it is
 * taken only from the extension's own files.
 * @param {Job} job
 */
function configure(job) {
  const record = prebuiltAppConfig.model_list.find(({ model_id }) => model_id === job.model);
  if (!record) throw new Error(`WebLLM has no model ${job.model}. Check the name.`);
  const model = job.hub + new URL(record.model).pathname;
  const model_lib = `${location.origin}/runtimes/webllm/${record.model_lib.split("/").at(-1)}`;
  return { model_list: [{ ...record, model, model_lib }] };
}

/**
 * @param {Job} job
 * @param {Emit} emit
 */
async function load(job, emit) {
  const appConfig = configure(job);
  const library = appConfig.model_list[0].model_lib;
  await fetch(library, { method: "HEAD" }).catch(() => {
    throw new Error(
      `This build lacks WebLLM's library for the model. Choose a model under “In this browser”, or build Outrigger with ${library.split("/").at(-1)} in runtimes/webllm.`,
    );
  });
  if (!(await gpuAdapter())?.features.has("shader-f16")) throw new Error(NO_GPU);
  return CreateMLCEngine(job.model, {
    appConfig,
    initProgressCallback: (report) => emit(progress(report.progress * WHOLE, WHOLE)),
  });
}

/**
 * @param {Awaited<ReturnType<typeof load>>} engine
 * @param {Job} job
 * @param {Emit} emit
 */
async function chat(engine, { chat: { messages, format, options } }, emit) {
  const chunks = await engine.chat.completions.create({
    messages,
    stream: true,
    stream_options: { include_usage: true },
    temperature: 0,
    max_tokens: options.num_predict,
    response_format: format && { type: "json_object", schema: JSON.stringify(format) },
    extra_body: { enable_thinking: false },
  });
  let [read, written, cutShort] = [0, 0, false];
  for await (const { choices, usage } of chunks) {
    emit(text(choices[0]?.delta.content ?? ""));
    cutShort ||= choices[0]?.finish_reason === "length";
    if (usage) [read, written] = [usage.prompt_tokens, usage.completion_tokens];
  }
  return ending(read, written, cutShort);
}

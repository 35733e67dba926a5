// A worker that hosts one model in transformers.js, on WebGPU if there is one and else on the CPU.

import {
  AutoModelForCausalLM,
  AutoTokenizer,
  DynamicCache,
  env,
  Tensor,
  TextStreamer,
} from "@huggingface/transformers";
import { StructuredOutputProcessor } from "@huggingface/transformers-structured-output";

import { ending, gpuAdapter, NO_GPU, progress, serve, SUCCESS, text } from "./jobs.js";
import { pattern } from "./pattern.js";
import { resumableFetch } from "./resumable.js";
import { filesOf, piecesOf } from "./shelf.js";

/** @import { Emit, Job } from "./jobs.js" */

/** Many exports score the whole vocabulary at every position, so a prompt is read in parts. */
const PART_TOKENS = 128;

/** @type {ReturnType<typeof load> | undefined} */
let loaded;
/** What the model has read so far. Each step's prompt usually goes on from the last. */
let memory = { tokens: /** @type {bigint[]} */ ([]), cache: new DynamicCache() };

serve(async (job, emit) => {
  if (job.route === "/api/delete") return SUCCESS;
  const parts = await (loaded ??= load(job, emit));
  return job.route === "/api/chat" ? chat(parts, job, emit) : SUCCESS;
});

/**
 * @param {Job} job
 * @param {Emit} emit
 */
async function load(job, emit) {
  const onGpu = (await gpuAdapter())?.features.has("shader-f16");
  if (job.needsGpu && !onGpu) throw new Error(NO_GPU);
  env.allowLocalModels = false;
  env.remoteHost = job.hub;
  env.cacheKey = filesOf(job);
  // Once installed it works offline, and nothing tells the hub that it is in use.
  const absent = async () => new Response(null, { status: 404 });
  env.fetch = job.route === "/api/pull" ? resumableFetch(piecesOf(job)) : absent;
  // By default ONNX Runtime comes from a CDN, and is imported from a blob.
  env.useWasmCache = false;
  const runtime = `${location.origin}/runtimes/ort-wasm-simd-threaded.asyncify`;
  Object.assign(env.backends.onnx.wasm ?? {}, {
    wasmPaths: { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` },
  });
  const model = await AutoModelForCausalLM.from_pretrained(job.model, {
    device: onGpu ? "webgpu" : "wasm",
    dtype: onGpu ? "q4f16" : "q4",
    progress_callback(news) {
      if (news.status === "progress_total") emit(progress(news.loaded, news.total));
    },
  }).catch((error) => {
    const remedy =
      job.route === "/api/pull"
        ? "Check its name and your connection"
        : "Remove it and install it again";
    throw new Error(`${job.model} could not be loaded. ${remedy}. (${error?.message ?? error})`);
  });
  return { model, tokenizer: await AutoTokenizer.from_pretrained(job.model) };
}

/**
 * @param {Awaited<ReturnType<typeof load>>} parts
 * @param {Job} job
 * @param {Emit} emit
 */
async function chat({ model, tokenizer }, { chat: { messages, format, options } }, emit) {
  const template = { add_generation_prompt: true, enable_thinking: false, tokenize: false };
  const written = String(tokenizer.apply_chat_template(messages, template));
  const prompt = tokenizer.encode(written, { add_special_tokens: false }).map(BigInt);
  const room = Math.min(options.num_predict, options.num_ctx - prompt.length);
  if (room <= 0) throw new Error("The prompt exceeds the context window.");
  if (memory.tokens.length >= prompt.length || memory.tokens.some((id, n) => id !== prompt[n])) {
    await memory.cache.dispose();
    memory = { tokens: [], cache: new DynamicCache() };
  }

  /**
   * @param {bigint[]} tokens
   * @param {object} settings
   */
  const generate = async (tokens, settings) => {
    const row = (/** @type {bigint[]} */ values) => new Tensor("int64", values, [1, values.length]);
    const output = await model.generate({
      input_ids: row(tokens),
      attention_mask: row(tokens.map(() => 1n)),
      past_key_values: memory.cache,
      do_sample: false,
      ...settings,
    });
    const all = /** @type {bigint[]} */ (/** @type {Tensor} */ (output).tolist()[0]);
    // The last token was chosen but never read.
    memory.tokens = all.slice(0, -1);
    return all.length - tokens.length;
  };

  while (prompt.length - memory.tokens.length > PART_TOKENS) {
    await generate(prompt.slice(0, memory.tokens.length + PART_TOKENS), { max_new_tokens: 1 });
    emit(text(""));
  }
  const regex = format && pattern(format);
  const count = await generate(prompt, {
    max_new_tokens: room,
    logits_processor: regex && new StructuredOutputProcessor(tokenizer, { type: "regex", regex }),
    streamer: new TextStreamer(tokenizer, {
      skip_prompt: true,
      callback_function: (piece) => emit(text(piece)),
    }),
  });
  return ending(prompt.length, count, count >= room);
}

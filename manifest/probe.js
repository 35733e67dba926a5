// Runs in the page's own world and follows what an action causes: the timers, requests and
// frames started by its input event, or by a callback that is already followed. Clocks and
// polling have other causes, so they never hold up a result.
//
// The content script drives it with DOM events. The page can forge those, so what the probe
// says informs waiting and never safety.
(() => {
  const MARK = Symbol.for("outrigger.probe");
  if (MARK in window) return;

  /** Longer timers are not effects that anyone waits for. */
  const LONGEST_TIMER_MS = 1000;
  /** A timer this short often leads to a page's first request, and so counts as one. */
  const BRIEF_TIMER_MS = 100;
  /** A script's animation is followed for this long; after that it is taken to be endless. */
  const LONGEST_ANIMATION_MS = 600;
  /** Not every socket message has a reply. */
  const SOCKET_REPLY_MS = 300;
  /** A debounce sets its timer again once. A third time, it is polling. */
  const MOST_REPEATS = 2;
  /** Only so many elements are asked for handlers that were set as properties. */
  const MOST_SCANNED = 3000;
  const PRESSES = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick"];
  const INPUTS = PRESSES.concat(
    ["auxclick", "contextmenu", "pointerover", "mouseover", "pointermove", "mousemove"],
    ["keydown", "keyup", "beforeinput", "input", "change", "submit", "focusin"],
    ["drop", "dragend", "popstate", "hashchange", "toggle", "close"],
  );

  /**
   * Why code is running: the callbacks that led to it from an action.
   * @typedef {{ epoch: number, step: string, parent?: Cause, animatingSince?: number }} Cause
   * @typedef {{ label: string, request: boolean }} Work
   */

  const late = document.readyState !== "loading" || document.scripts.length > 0;
  const native = {
    setTimeout: setTimeout.bind(window),
    queueMicrotask: queueMicrotask.bind(window),
    listen: EventTarget.prototype.addEventListener,
    post: MessagePort.prototype.postMessage,
    postTask: scheduler.postTask.bind(scheduler),
    source: Function.prototype.toString,
  };
  let epoch = 0;
  let armed = false;
  let armedAt = 0;
  let worked = false;
  let scrollingUntil = 0;
  /** Everything that a page starts while it loads is part of its loading. */
  let loading = !late;
  /** @type {Cause | undefined} */
  let running;
  /** @type {Cause | undefined} */
  let messaging;
  let turn = 0;
  /** @type {Set<Work>} */
  const pending = new Set();
  /** @type {string[]} */
  let seen = [];
  /** @type {Map<string, () => void>} */
  const cancellers = new Map();
  /** Requests and sockets whose events continue a cause. @type {WeakMap<object, Cause>} */
  const sources = new WeakMap();

  /** @param {string} type @param {string} [detail] */
  const emit = (type, detail) => dispatchEvent(new CustomEvent(`outrigger-${type}`, { detail }));
  /** @returns {Cause} */
  const root = () => ({ epoch, step: "" });

  function currentCause() {
    const source = window.event?.target;
    const inherited = source instanceof MessagePort ? messaging : source && sources.get(source);
    const cause = running ?? inherited ?? (loading ? root() : undefined);
    return cause?.epoch === epoch ? cause : undefined;
  }

  /**
   * Attributes the code that runs now, and its promise callbacks, to a cause. No hook marks the
   * end of the microtask queue, so a chain longer than any real one stands in for it.
   * @param {Cause | undefined} cause
   */
  function enter(cause) {
    running = cause;
    const mine = ++turn;
    let links = cause ? 100 : 0;
    const link = () => {
      if (turn !== mine) return;
      if (links-- > 0) native.queueMicrotask(link);
      else running = undefined;
    };
    link();
  }

  /** Attributes the rest of this task to the action. Microtasks run between listeners. */
  function enterTask() {
    running = root();
    const mine = ++turn;
    const leave = () => turn === mine && (running = undefined);
    native.postTask(leave, { priority: "user-blocking" });
  }

  /** Counts work as pending, and returns the function that ends it. @param {string} label */
  function begin(label, request = false) {
    const work = { label, request };
    pending.add(work);
    worked ||= request || label === "a timer";
    return () => void (pending.delete(work) && emit("progress"));
  }

  /**
   * Puts `around` in the way of a function, which keeps its name and length.
   * @param {any} owner @param {string} name
   * @param {(call: (args: any[]) => any, args: any[], self: any) => any} around
   */
  function wrap(owner, name, around) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, args) => around((list) => Reflect.apply(target, self, list), args, self),
    });
  }

  /**
   * The cause for a timer, unless its callback keeps setting itself.
   * @param {Cause} parent @param {Function} callback @param {number} delay
   * @returns {Cause | undefined}
   */
  function timerCause(parent, callback, delay) {
    if (delay > LONGEST_TIMER_MS) return undefined;
    // Short timers in a row are an animation or a queue, not a poll.
    if (delay <= 20) return frameCause(parent);
    const step = native.source.call(callback).slice(0, 200);
    let repeats = 0;
    for (let /** @type {Cause | undefined} */ at = parent; at; at = at.parent) {
      if (at.step === step) repeats++;
    }
    // A bound or native callback, as in `await sleep()`, has no source to know it by.
    const limit = step.includes("[native code]") ? MOST_REPEATS + 1 : MOST_REPEATS;
    return repeats < limit ? { epoch, step, parent } : undefined;
  }

  /** @param {Cause} parent @returns {Cause | undefined} */
  function frameCause(parent) {
    if (parent.animatingSince === undefined) {
      return { epoch, step: "", parent, animatingSince: performance.now() };
    }
    return performance.now() - parent.animatingSince < LONGEST_ANIMATION_MS ? parent : undefined;
  }

  /**
   * Follows the callbacks given to a function such as `setTimeout`.
   * @param {string} name @param {string} canceller @param {string} label
   * @param {(parent: Cause, callback: Function, delay: number) => Cause | undefined} causeOf
   */
  function followCallbacks(name, canceller, label, causeOf) {
    const family = label === "a timer" ? "timer" : name;
    wrap(window, name, (call, args) => {
      const [callback, delay, ...rest] = args;
      const parent = typeof callback === "function" && currentCause();
      let cause = parent ? causeOf(parent, callback, Number(delay) || 0) : undefined;
      if (!cause) return call(args);
      const end = begin(label, name === "setTimeout" && !(Number(delay) > BRIEF_TIMER_MS));
      /** @this {unknown} @param {unknown[]} given */
      function followed(...given) {
        enter(cause);
        cause = name === "setInterval" && cause ? frameCause(cause) : undefined;
        try {
          return callback.apply(this, given);
        } finally {
          if (!cause) finish();
        }
      }
      const id = call([followed, delay, ...rest]);
      const finish = () => (cancellers.delete(family + id), end());
      cancellers.set(family + id, finish);
      return id;
    });
    wrap(window, canceller, (call, args) => (cancellers.get(family + args[0])?.(), call(args)));
  }

  followCallbacks("setTimeout", "clearTimeout", "a timer", timerCause);
  followCallbacks("setInterval", "clearInterval", "a timer", (parent, _, delay) =>
    delay <= 20 ? frameCause(parent) : undefined,
  );
  followCallbacks("requestAnimationFrame", "cancelAnimationFrame", "an animation", frameCause);
  followCallbacks("requestIdleCallback", "cancelIdleCallback", "a task", frameCause);

  /**
   * Keeps a promise pending as the current cause's work, and continues the cause after it.
   * @param {Promise<unknown>} promise @param {string} label
   */
  function followPromise(promise, label) {
    const parent = currentCause();
    if (!parent) return promise;
    const end = begin(label, true);
    return promise.finally(() => (enter({ epoch: parent.epoch, step: "", parent }), end()));
  }

  /** Records a request, and returns how to name it. @param {unknown} method @param {unknown} url */
  function noteRequest(method, url) {
    const address = URL.parse(String(url), document.baseURI);
    if (armed && address && seen.length < 200) seen.push(address.href);
    return `${String(method).toUpperCase()} ${address?.pathname}`;
  }

  wrap(window, "fetch", (call, args) => {
    const [input, init] = args;
    const label = noteRequest(init?.method ?? input?.method ?? "GET", input?.url ?? input);
    return init?.keepalive ? call(args) : followPromise(call(args), label);
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrap(Response.prototype, name, (call, args) => followPromise(call(args), "a response"));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (call, args) =>
    followPromise(call(args), "a streamed response"),
  );
  wrap(scheduler, "postTask", (call, [callback, ...rest]) => {
    const cause = currentCause();
    if (!cause) return call([callback, ...rest]);
    return call([() => (enter(cause), callback()), ...rest]).finally(begin("a task"));
  });

  /**
   * Continues the current cause in the events of `source`, which is pending until `last`.
   * @param {EventTarget} source @param {string} label @param {string} last
   */
  function followEvents(source, label, last) {
    const parent = currentCause();
    if (!parent) return undefined;
    sources.set(source, { epoch, step: "", parent });
    const end = begin(label, true);
    const finish = () => void native.setTimeout(() => (sources.delete(source), end()));
    native.listen.call(source, last, finish, { once: true });
    return finish;
  }

  /** @type {WeakMap<XMLHttpRequest, [unknown, unknown]>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    opened.set(request, [args[0], args[1]]);
    return call(args);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
    const [method, url] = opened.get(request) ?? ["GET", ""];
    followEvents(request, noteRequest(method, url), "loadend");
    return call(args);
  });
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    wrap(FileReader.prototype, name, (call, args, reader) => {
      followEvents(reader, "a file", "loadend");
      return call(args);
    });
  }
  for (const [owner, name] of /** @type {const} */ ([
    [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"],
  ])) {
    wrap(owner, name, (call, args, peer) => {
      const giveUp = followEvents(peer, "a reply", "message");
      if (giveUp) native.setTimeout(giveUp, SOCKET_REPLY_MS);
      return call(args);
    });
  }

  // React's scheduler hops through a channel that it may have made before we came. Messages
  // arrive in order, so one of our own marks when the page's has been handled.
  const marker = new MessageChannel();
  /** @type {(() => void)[]} */
  const hops = [];
  marker.port1.onmessage = () => {
    hops.shift()?.();
    if (hops.length === 0) messaging = undefined;
  };
  wrap(MessagePort.prototype, "postMessage", (call, args) => {
    const result = call(args);
    const parent = currentCause();
    const cause = parent && frameCause(parent);
    if (cause) {
      messaging = cause;
      hops.push(begin("a task"));
      native.post.call(marker.port2, 0);
    }
    return result;
  });

  /** @param {string} type @param {(event: Event) => unknown} listener */
  const listen = (type, listener) =>
    native.listen.call(window, type, listener, { capture: true, passive: true });
  for (const type of INPUTS) listen(type, (event) => armed && event.isTrusted && enterTask());
  const isScrolling = () => performance.now() < scrollingUntil;
  listen("scroll", () => isScrolling() && enterTask());
  // Endless lists load more when a sentinel comes into view.
  window.IntersectionObserver = new Proxy(IntersectionObserver, {
    construct(target, [callback, ...rest], newTarget) {
      /** @this {unknown} @param {unknown[]} given */
      function followed(...given) {
        if (isScrolling()) enter(root());
        return callback.apply(this, given);
      }
      const handler = typeof callback === "function" ? followed : callback;
      return Reflect.construct(target, [handler, ...rest], newTarget);
    },
  });
  for (const type of ["transitionend", "animationend"]) {
    listen(type, () => armed && performance.now() < armedAt + LONGEST_TIMER_MS && enterTask());
  }
  // The content script sees a file input's click, and can fill it, only if it is in the document.
  for (const [owner, name] of /** @type {const} */ ([
    [HTMLElement.prototype, "click"],
    [HTMLInputElement.prototype, "showPicker"],
  ])) {
    wrap(owner, name, (call, args, input) => {
      if (input?.type !== "file" || !armed || performance.now() > armedAt + LONGEST_TIMER_MS) {
        return call(args);
      }
      if (!input.isConnected) document.body.append(Object.assign(input, { hidden: true }));
      return name === "click" ? call(args) : input.click();
    });
  }
  listen("DOMContentLoaded", () => native.setTimeout(() => (loading = false)));

  /** Elements given a handler for presses and not yet reported. @type {Set<WeakRef<Element>>} */
  const unreported = new Set();
  /** @type {WeakSet<Element>} */
  const known = new WeakSet();
  /** @param {unknown} element */
  function noteHandler(element) {
    if (!(element instanceof Element) || known.has(element) || unreported.size > 20000) return;
    known.add(element);
    if (!element.matches("a[href],button,input,select,textarea,form")) {
      unreported.add(new WeakRef(element));
    }
  }
  wrap(EventTarget.prototype, "addEventListener", (call, args, target) => {
    if (PRESSES.includes(args[0])) noteHandler(target);
    return call(args);
  });

  function reportHandlers() {
    /**
     * React keeps handlers in a property whose name ends in a random suffix.
     * @type {string | undefined}
     */
    let reactKey;
    const all = document.body?.getElementsByTagName("*") ?? [];
    for (let at = 0; at < MOST_SCANNED; at++) {
      const element = /** @type {any} */ (all[at]);
      if (!element) break;
      if (at < 100) reactKey ??= Object.keys(element).find((key) => key.startsWith("__reactProps"));
      const props = reactKey && element[reactKey];
      if (element.onclick || props?.onClick || props?.onMouseDown) noteHandler(element);
    }
    for (const reference of unreported) {
      const element = reference.deref();
      if (element && !element.isConnected) continue;
      // React listens for everything at its root, on behalf of the elements inside.
      if (element && !Object.keys(element).some((key) => key.startsWith("_reactListening"))) {
        element.dispatchEvent(new CustomEvent("outrigger-handler", { composed: true }));
      }
      unreported.delete(reference);
    }
  }

  /** @type {Record<string, () => unknown>} */
  const commands = {
    reset() {
      epoch++;
      pending.clear();
      commands.arm?.();
    },
    arm() {
      [armed, worked, loading, seen] = [true, false, false, []];
      armedAt = performance.now();
    },
    disarm: () => (epoch++, (armed = false)),
    act: enterTask,
    scroll: () => (scrollingUntil = performance.now() + 150),
    handlers: reportHandlers,
    status() {
      const work = [...pending];
      const labels = [...new Set(work.map(({ label }) => label))].slice(0, 5);
      const requests = work.filter(({ request }) => request).length;
      emit("status", JSON.stringify({ pending: labels, requests, worked, late, seen }));
    },
  };
  listen("outrigger-command", (event) => commands[/** @type {CustomEvent} */ (event).detail]?.());

  // Handlers added before a late probe are known only to the debugger, which calls this.
  Object.defineProperty(window, MARK, { value: noteHandler });
})();

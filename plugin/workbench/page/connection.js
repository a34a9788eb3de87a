// The link to the game: a stream of events from it, and requests to it.

/**
 * @import { Command, EditableValue, Greeting, Update } from "./protocol.js"
 * @typedef {"connecting" | "open" | "lost" | "refused"} LinkState
 * @typedef {{onGreeting(isNew: boolean): void, onUpdate(update: Update): void, onState(): void}} Listener
 */

const retryMilliseconds = 1000;
/** The game says hello every two seconds. A link that is cut, and not closed, shows only by its silence. */
const silenceMilliseconds = 7000;
/** A request that hung for ever would keep one of the browser's six connections. */
const requestMilliseconds = 20_000;

/** The game's answer to a request that it has not done. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Passes on the workbench's refusal. That it is gone, or is back with another token, is in the banner already.
 * @param {unknown} error
 * @returns {undefined}
 */
export function ignoreIfGone(error) {
  if (error instanceof Refusal && error.status < 502 && error.status !== 401) throw error;
}

export class Connection {
  /** @type {LinkState} */
  state = "connecting";
  /** Why it is refused. */
  refusal = "";
  /** @type {Greeting | undefined} */
  greeting;
  /** The name of the system that the page is for. Until it has had one, that is whichever comes first. */
  system = new URLSearchParams(location.search).get("system") ?? "";

  #token = new URLSearchParams(location.search).get("token") ?? "";
  #listener;
  #browser = localStorage.getItem("kaiware browser") ?? String(Math.random());
  /** A pause belongs to the tab, and so outlasts a reload and a change of system. */
  #tab = sessionStorage.getItem("kaiware tab") ?? String(Math.random());
  /** @type {EventSource | undefined} */
  #source;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    localStorage.setItem("kaiware browser", this.#browser);
    sessionStorage.setItem("kaiware tab", this.#tab);
  }

  /** @param {string} [system] */
  open(system = this.system) {
    this.close();
    if (system !== this.system) this.state = "connecting";
    this.system = system;
    this.#source = new EventSource(this.#url("events", { system, browser: this.#browser, tab: this.#tab }));
    this.#source.addEventListener("hello", (event) => this.#greeted(JSON.parse(event.data)));
    this.#source.addEventListener("updates", (event) => {
      for (const update of JSON.parse(event.data)) this.#listener.onUpdate(update);
    });
    this.#source.onerror = () => this.#lost();
    this.#timer = setTimeout(() => this.#lost(), silenceMilliseconds);
  }

  close() {
    clearTimeout(this.#timer);
    this.#source?.close();
  }

  /**
   * @param {Command} command
   * @returns {Promise<EditableValue>}
   */
  command(command) {
    return this.post("command", command);
  }

  /**
   * Returns the game's answer, or throws its refusal.
   * @template Answer
   * @param {string} path
   * @param {object} request
   * @returns {Promise<Answer>}
   */
  async post(path, request) {
    const url = this.#url(path, { page: this.greeting?.page ?? "" });
    const signal = AbortSignal.timeout(requestMilliseconds);
    const response = await fetch(url, { method: "POST", body: JSON.stringify(request), signal }).catch(() => {
      throw new Error("the game cannot be reached");
    });
    if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
    return response.status === 204 ? /** @type {Answer} */ (undefined) : response.json();
  }

  /** @param {Greeting} greeting */
  #greeted(greeting) {
    const hasArrived = greeting.systems.some(({ name }) => !this.system || name === this.system);
    if (!greeting.system && hasArrived) return this.open();
    const isNew = greeting.page !== this.greeting?.page;
    this.greeting = greeting;
    this.system ||= greeting.system;
    this.state = "open";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lost(), silenceMilliseconds);
    this.post("alive", {}).catch(() => {}); // the stream will tell
    this.#listener.onGreeting(isNew);
  }

  async #lost() {
    this.close();
    this.#timer = setTimeout(() => this.open(), retryMilliseconds);
    if (this.state === "open") this.state = "connecting";
    this.#listener.onState();
    // A stream does not say why it has failed.
    const signal = AbortSignal.timeout(silenceMilliseconds);
    const response = await fetch(this.#url("events", { browser: this.#browser }), { signal }).catch(() => undefined);
    const { status = 0 } = response ?? {};
    const isRefused = response !== undefined && ((status >= 400 && status < 500) || status === 501);
    this.refusal = isRefused ? await response.text() : "";
    if (!isRefused) await response?.body?.cancel();
    const state = isRefused ? "refused" : response?.ok ? "connecting" : "lost";
    if (this.#source?.readyState !== EventSource.OPEN) this.state = state;
    this.#listener.onState();
  }

  /**
   * @param {string} path
   * @param {Record<string, string>} query
   */
  #url(path, query) {
    return `${path}?${new URLSearchParams({ token: this.#token, ...query })}`;
  }
}

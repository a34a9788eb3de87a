// Numbers and statuses as text.

/** Each status has a shape, so that none is told by its colour alone. */
export const glyphs = {
  Running: "▶\uFE0E",
  Success: "✓",
  Failure: "✕",
  Skipped: "»",
  Aborted: "■",
  Fault: "⚠\uFE0E",
  Warning: "△",
  Idle: "○",
};

/** @param {number} n */
export const count = (n) => n.toLocaleString("en");

const compactNumbers = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {number} n */
export const roughCount = (n) => (n < 10_000 ? count(n) : compactNumbers.format(n));

/** @param {number} share from 0 to 1 */
export const percent = (share) => (share > 0 && share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`);

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * A game time, finely enough to tell frames apart.
 * @param {number} seconds
 */
export function clock(seconds) {
  const milliseconds = Math.round(seconds * 1000);
  const rest = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, "0");
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

/** @param {number} seconds */
export function span(seconds) {
  if (seconds < 100) return `${Math.max(seconds, 0).toFixed(1)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

/**
 * Real time spent.
 * @param {number} seconds
 */
export function cost(seconds) {
  if (seconds < 1e-6) return `${Math.round(seconds * 1e9)} ns`;
  if (seconds < 1e-3) return `${(seconds * 1e6).toFixed(seconds < 1e-5 ? 1 : 0)} µs`;
  return `${(seconds * 1e3).toFixed(2)} ms`;
}

/** @param {number} n */
export function bytes(n) {
  if (n < 2 ** 20) return `${(n / 2 ** 10).toFixed(1)} KiB`;
  if (n < 2 ** 30) return `${(n / 2 ** 20).toFixed(1)} MiB`;
  return `${(n / 2 ** 30).toFixed(1)} GiB`;
}

/** @param {import("./protocol.js").NamedText[] | undefined} reads */
export const readsText = (reads) => (reads ?? []).map((read) => `${read.name} = ${read.value}`).join(", ");

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

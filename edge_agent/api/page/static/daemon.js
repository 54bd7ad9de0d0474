// Talking to the daemon, and what this browser keeps between visits.

import { $ } from "./dom.js";
import { isChinese, say } from "./words.js";

const PATIENCE_MS = 10_000;

export const now = new URLSearchParams(location.search).get("now") ?? ""; // As `ask --now`.

// A browser that blocks storage, or has filled it, throws. The page then forgets on reload.
export function recall(name) {
  try { return localStorage.getItem(`edge-agent.${name}`) ?? ""; } catch { return ""; }
}

export function keep(name, value) {
  try { localStorage.setItem(`edge-agent.${name}`, value); } catch { /* See `recall`. */ }
}

let token = recall("token");

export const hasToken = () => token !== "";

export function setToken(text) {
  keep("token", (token = text.replace(/[^ -~]/g, "?"))); // A header holds ASCII only.
}

/** The reply's JSON. A failure is thrown as {status, message}; with no status, no reply came. */
export async function call(path, method = "GET", body = undefined, patienceMs = PATIENCE_MS) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let response, reply;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(patienceMs) });
    reply = await response.json();
  } catch {
    throw {};
  }
  // Without the token, /healthz says only whether the daemon is ready.
  if (response.status === 401 || (response.ok && path === "healthz" && !reply.board)) {
    setLocked(true);
    throw { status: 401 };
  }
  if (!response.ok) throw { status: response.status, message: reply.error?.message };
  return reply;
}

export function setLocked(isLocked) {
  const wasLocked = $("app").hidden;
  $("unlock").hidden = !isLocked;
  $("app").hidden = $("state").hidden = isLocked;
  $("lock").hidden = isLocked || !token;
  if (isLocked && !wasLocked) $("token").focus();
}

/** The daemon words its refusals in English only. */
export function explain({ status, message }) {
  if (!status) return say("unreachable");
  if (status === 401) return say("tokenRefused");
  return message && !isChinese() ? message : say("refused", status);
}

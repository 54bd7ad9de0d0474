// The inbox, and the jobs that will fill it.

import { call, explain, keep, recall } from "./daemon.js";
import { $, el, show } from "./dom.js";
import { language, moment, say } from "./words.js";

const JOBS_MS = 15_000, SHOWN_MESSAGES = 5, PAGE_SIZE = 500;
const state = { jobs: null, outcome: null, messages: [], showsAll: false, jobsAt: -Infinity, isPolling: false };

// The time is part of the name, since a new database numbers its messages from 1 again.
const nameOf = ({ id, at }) => `${id} ${at}`;
const unread = () => state.messages.slice(state.messages.findIndex((message) => nameOf(message) === recall("read")) + 1);

export async function pollInbox() {
  if (state.isPolling) return;
  state.isPolling = true;
  const { messages = [] } = await call(`v1/inbox?after=${state.messages.at(-1)?.id ?? 0}`).catch(() => ({}));
  state.isPolling = false;
  state.messages = [...state.messages, ...messages].slice(-PAGE_SIZE);
  if (messages.length) drawInbox();
  if (messages.length || performance.now() - state.jobsAt > JOBS_MS) loadJobs();
}

export function drawInbox() {
  const messages = unread().reverse(), hidden = state.showsAll ? 0 : messages.length - SHOWN_MESSAGES;
  document.title = messages.length ? `(${messages.length}) edge-agent` : "edge-agent";
  const button = (text, act) => el("button", { type: "button", class: "quiet", click: () => (act(), drawInbox()) }, text);
  show($("inbox"), messages.length > 0 && [
    el("h2", {}, say("inbox"), button(say("dismiss"), () => keep("read", nameOf(messages[0])))),
    el("ul", { class: "rows" }, messages.slice(0, state.showsAll ? Infinity : SHOWN_MESSAGES).map(({ at, text }) =>
      el("li", {}, el("p", {}, text, el("small", {}, moment(at)))))),
    hidden > 0 && button(say("earlier", hidden), () => (state.showsAll = true)),
  ]);
}

export async function loadJobs(outcome = null) {
  state.jobsAt = performance.now();
  const { scheduled = state.jobs } = await call(`v1/schedule?language=${language()}`).catch(() => ({}));
  // Drawing again would take the focus off a button.
  if (!outcome && JSON.stringify(scheduled) === JSON.stringify(state.jobs)) return;
  Object.assign(state, { jobs: scheduled, outcome });
  drawJobs();
}

async function cancel({ id }) {
  const outcome = await call(`v1/schedule/${encodeURIComponent(id)}?language=${language()}`, "DELETE").catch((fault) => ({ fault }));
  loadJobs(outcome);
}

export function drawJobs() {
  if (!state.jobs) return;
  const { text, fault } = state.outcome ?? {};
  show($("jobs"), el("h2", {}, say("jobs")),
    state.jobs.length ? el("ul", { class: "rows" }, state.jobs.map(jobView)) : el("p", { class: "soft" }, say("noJobs")),
    text && el("p", { class: "note", role: "status" }, text),
    fault && el("p", { class: "note bad", role: "alert" }, fault.status === 404 ? say("jobGone") : explain(fault)));
}

function jobView(job) {
  const action = say(job.kind === "ending" ? "endNow" : "cancel");
  return el("li", {},
    el("p", {}, job.text, el("small", {}, job.kind === "watch" ? say("watching") : job.next && say("next", moment(job.next)))),
    el("button", { type: "button", class: "plain", "aria-label": `${action}: ${job.text}`, click: () => cancel(job) }, action));
}

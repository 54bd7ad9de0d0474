// A question, its answer, and the steps between them.

import { explain } from "./daemon.js";
import { el, meter } from "./dom.js";
import { duration, reason, say, sayOr } from "./words.js";

const MAX_JSON_CHARS = 1200;

/** `turn` is {question, answer?, fault?, isConsent, open}. With `reply`, it is waiting for a yes or a no. */
export function turnView(turn, reply) {
  const { question, answer, fault } = turn;
  const button = (word, style) => el("button", { type: "button", class: style, value: word, click: () => reply(word) }, say(word));
  return el("article", { class: "turn" },
    el("p", { class: "question" }, question),
    answer && el("p", { class: "answer", lang: answer.language }, answer.text),
    reply && el("div", { class: "consent" }, button("yes", "primary"), button("no", "plain")),
    answer && detailsView(turn),
    fault && el("p", { class: "bad" }, faultText(turn)),
    !answer && !fault && el("p", { class: "waiting" }, say("thinking")));
}

/** Only a refusal shows that nothing was done. A browser cannot tell a request that was lost from a reply that was. */
function faultText({ fault, isConsent }) {
  return fault.status < 500 ? explain(fault) : say(isConsent ? "lostConsent" : "lostReply");
}

function detailsView(turn) {
  const { answer } = turn;
  const remember = (event) => (turn.open = event.target.open);
  return el("details", { open: turn.open ? "" : null, toggle: remember },
    el("summary", {},
      answer.status !== "answered" && el("span", { class: `tag warn ${answer.status}` }, say(answer.status)),
      el("span", { class: "tag" }, el("i", { class: `dot tone-${answer.level}` }), say(`by_${answer.by}`)),
      answer.cached && el("span", { class: "tag" }, say("cached")),
      el("span", {}, `${say("stepCount", answer.steps.length)} · ${duration(answer.elapsed_ms)}`)),
    el("ol", { class: "steps" }, answer.steps.map(stepView)),
    phasesView(Object.entries(answer.phases_ms), answer.elapsed_ms),
    [...new Set(answer.notes.map((note) => reason(note, "ownersNote")))].map((note) => el("p", { class: "note" }, note)),
    el("p", { class: "note" }, `${say("trace")} `, el("code", {}, answer.trace_id)));
}

function stepView(step) {
  return el("li", {},
    step.thought && el("p", { class: "thought" }, sayOr(`act_${step.thought}`, step.thought)),
    el("p", { class: "action" },
      el("code", {}, el("b", {}, step.tool ?? say("noTool")), step.tool && ` ${json(step.args)}`),
      step.error && el("span", { class: "tag warn", title: step.error }, sayOr(step.error, "stepFailed")),
      el("span", { class: "took" }, step.cached ? say("cached") : duration(step.elapsed_ms))),
    step.observation != null && el("pre", { tabindex: 0 }, json(step.observation)));
}

function phasesView(phases, totalMs) {
  return phases.length > 0 && [
    meter(phases.map(([, ms], tone) => ({ share: ms / totalMs, tone }))),
    el("p", { class: "legend" },
      phases.map(([name, ms], tone) =>
        el("span", {}, el("i", { class: `dot tone-${tone}` }), `${say(name)} ${duration(ms)}`))),
  ];
}

function json(value) {
  const text = JSON.stringify(value, null, 1).replace(/([[{])\n */g, "$1").replace(/\n *(?=[\]}])/g, "").replace(/\n */g, " ");
  return text.length > MAX_JSON_CHARS ? `${text.slice(0, MAX_JSON_CHARS)}…` : text;
}

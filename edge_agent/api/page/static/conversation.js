// The conversation, which this browser keeps: its session and its turns, the newest first.

import { turnView } from "./answers.js";
import { call, keep, now, recall } from "./daemon.js";
import { $, show } from "./dom.js";
import { say, sayIn } from "./words.js";

const VERSION = 1, KEPT_TURNS = 100, SHOWN_TURNS = 3, PATIENCE_MS = 180_000;
const views = new WeakMap();
let talk = restored(), showsAll = false, onAnswer = () => {};

function fresh() {
  return { version: VERSION, session: `page-${crypto.getRandomValues(new Uint32Array(2)).join("")}`, turns: [] };
}

function restored() {
  try {
    const stored = JSON.parse(recall("conversation"));
    if (stored.version !== VERSION) return fresh();
    // A reply that was on its way when the page closed went nowhere.
    for (const turn of stored.turns) if (!turn.answer) turn.fault ??= {};
    return stored;
  } catch {
    return fresh();
  }
}

function changed() {
  keep("conversation", JSON.stringify(talk));
  drawTurns();
}

const lastAnswered = () => talk.turns.find((turn) => turn.answer);

/** The agent promises to forget the conversations too, and this browser holds a copy of one. */
const hasForgottenAll = (answer) => answer?.steps.some((step) => step.tool === "forget" && step.args.sure && step.observation?.forgotten);

export const lastAnswer = () => lastAnswered()?.answer;

export function drawTurns(isRetranslated = false) {
  // An answer to a question in between asks again, so the buttons belong to the last answer.
  const waiting = lastAnswer()?.awaits_confirmation && lastAnswered();
  const isBusy = talk.turns.some((turn) => !turn.answer && !turn.fault);
  const shown = talk.turns.filter((turn, index) => showsAll || index < SHOWN_TURNS || turn === waiting);
  show($("answers"), shown.map((turn) => {
    const isAsking = turn === waiting && !isBusy;
    const stage = [!!turn.answer, !!turn.fault, isAsking].join();
    if (isRetranslated || views.get(turn)?.stage !== stage) {
      const reply = isAsking && ((word) => ask(sayIn(turn.answer.language, word), word === "yes"));
      views.set(turn, { stage, node: turnView(turn, reply) });
    }
    return views.get(turn).node;
  }));
  $("examples").hidden = talk.turns.length > 0;
  $("history").hidden = talk.turns.length === 0;
  $("earlier").hidden = talk.turns.length <= SHOWN_TURNS;
  $("earlier").textContent = showsAll ? say("fewer") : say("earlier", talk.turns.length - SHOWN_TURNS);
}

export async function ask(question, isConsent = false) {
  const turn = { question, isConsent, open: talk.turns[0]?.open ?? false };
  for (const details of $("answers").querySelectorAll("details")) details.open = false;
  talk.turns = [turn, ...talk.turns].slice(0, KEPT_TURNS);
  changed();
  try {
    turn.answer = await call("v1/ask", "POST", { text: question, session: talk.session, now }, PATIENCE_MS);
  } catch (fault) {
    turn.fault = fault;
    if (!isConsent) $("question").value ||= question;
  }
  if (hasForgottenAll(turn.answer)) talk.turns = [turn];
  changed();
  onAnswer(turn.answer);
}

export function restart() {
  talk = fresh();
  changed();
}

export function startConversation(afterAnswer) {
  onAnswer = afterAnswer;
  $("earlier").addEventListener("click", () => {
    showsAll = !showsAll;
    drawTurns();
  });
  // Another tab shares the session, and would otherwise have its turns written over.
  addEventListener("storage", ({ key, newValue }) => {
    const isSettled = (turns) => turns.every((turn) => turn.answer || turn.fault);
    if (key !== "edge-agent.conversation" || !newValue || ![talk, JSON.parse(newValue)].every(({ turns }) => isSettled(turns))) return;
    talk = restored();
    drawTurns();
  });
}

// Wiring the cards together, and keeping them up to date.

import { ask, drawTurns, lastAnswer, restart, startConversation } from "./conversation.js";
import { call, explain, hasToken, keep, recall, setLocked, setToken } from "./daemon.js";
import { $, el, show } from "./dom.js";
import { chartAbout, drawChart, followAnswer, loadChart, refreshChart, setHome } from "./forecast.js";
import { drawBoard, drawLevel, drawState, drawStats } from "./health.js";
import { drawInbox, drawJobs, loadJobs, pollInbox } from "./jobs.js";
import { isChinese, say, speak } from "./words.js";

const POLL_MS = 3000, STATS_MS = 15_000;
const state = { health: null, stats: null, fault: null };
const fetched = { statsAt: -Infinity, answers: null, health: 0 };

async function refresh() {
  const ticket = ++fetched.health;
  const [health, fault] = await call("healthz").then((reply) => [reply, null], (failure) => [null, failure]);
  if (ticket !== fetched.health) return;
  state.fault = fault;
  state.health = health ?? state.health;
  drawHealth();
  if (!health) return;
  setLocked(false);
  refreshChart();
  pollInbox();
  // Summing traces up costs a small board real work, so it waits for news.
  if (health.load.answers !== fetched.answers && performance.now() - fetched.statsAt > STATS_MS) {
    Object.assign(fetched, { answers: health.load.answers, statsAt: performance.now() });
    call("v1/stats").then((stats) => drawStats((state.stats = stats)), () => (fetched.answers = null));
  }
}

function drawHealth() {
  const { health, fault } = state;
  const isUnasked = fault?.status === 401 && !hasToken();
  $("token-fault").textContent = fault && !isUnasked ? explain(fault) : "";
  if (health || fault) drawState(fault ? null : health);
  if (health) [drawLevel, drawBoard].forEach((draw) => draw(health));
}

function afterAnswer(answer) {
  followAnswer(answer);
  loadJobs();
  fetched.statsAt = -Infinity;
  refresh();
}

async function setLevel(level) {
  try {
    await call("v1/level", "PUT", { level });
    await refresh();
  } catch (fault) {
    $("reason").textContent = explain(fault);
  }
}

function translate(language) {
  speak(language);
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-label]")) {
    node.placeholder = say(node.dataset.label);
    node.setAttribute("aria-label", node.placeholder);
  }
  $("language").textContent = say("other");
  $("town-fault").textContent = "";
  show($("examples"), say("examples").map((text) => el("button", { type: "button", click: () => ask(text) }, text)));
  drawTurns(true);
  [drawHealth, drawChart, drawInbox, drawJobs].forEach((draw) => draw());
  if (state.stats) drawStats(state.stats);
}

function onSubmit(form, field, use) {
  $(form).addEventListener("submit", (event) => {
    event.preventDefault();
    const text = $(field).value.trim();
    $(field).value = "";
    if (text) use(text);
  });
}

onSubmit("ask", "question", ask);
onSubmit("home", "town", setHome);
onSubmit("unlock", "token", (token) => {
  setToken(token);
  refresh();
});
$("restart").addEventListener("click", () => {
  restart();
  chartAbout(null);
  $("question").focus();
});
$("lock").addEventListener("click", () => {
  setToken("");
  restart(); // What was said is as private as the token.
  location.reload();
});
$("language").addEventListener("click", () => {
  const language = isChinese() ? "en" : "zh";
  keep("language", language);
  translate(language);
  loadChart();
  loadJobs();
});
show($("levels"), ["auto", "0", "1", "2", "3"].map((level) =>
  el("button", { type: "button", value: level, click: () => setLevel(level) }, " ")));
addEventListener("resize", drawChart);

// A hidden tab still counts new messages in its title. A token that was refused is not tried again.
const poll = () => state.fault?.status === 401 || (document.hidden ? pollInbox() : refresh());
document.addEventListener("visibilitychange", poll);
startConversation(afterAnswer);
translate(recall("language") || navigator.language);
chartAbout(lastAnswer());
await refresh();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await poll();
}

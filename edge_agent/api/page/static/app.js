// The page's state, and its talk with the daemon.

import { turnView } from "./answers.js";
import { $, el, show } from "./dom.js";
import { drawBoard, drawLevel, drawState, drawStats } from "./health.js";
import { drawMeteogram } from "./meteogram.js";
import { isChinese, say, speak } from "./words.js";

const POLL_MS = 3000, STATS_MS = 15_000, CHART_MS = 300_000, PATIENCE_MS = 10_000, ASK_PATIENCE_MS = 180_000;
const KEPT_TURNS = 3;
const session = `page-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
const now = new URLSearchParams(location.search).get("now") ?? ""; // As `ask --now`.
const state = { token: recall("token"), turns: [], health: null, stats: null, chart: null, place: "", day: "" };
const fetched = { statsAt: -Infinity, chartAt: -Infinity, answers: null, chart: 0, health: 0 };

// A browser that blocks storage throws, and the page then forgets on reload.
function recall(name) {
  try { return localStorage.getItem(`edge-agent.${name}`) ?? ""; } catch { return ""; }
}

function remember(name, value) {
  try { localStorage.setItem(`edge-agent.${name}`, value); } catch { /* See `recall`. */ }
}

/** The reply's JSON. An error's message is the daemon's own, or the key of a phrase. */
async function call(path, method = "GET", body = undefined, patienceMs = PATIENCE_MS) {
  const headers = { "Content-Type": "application/json", ...(state.token && { Authorization: `Bearer ${state.token}` }) };
  let response, reply;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(patienceMs) });
    reply = await response.json();
  } catch {
    throw new Error("unreachable");
  }
  // Without the token, /healthz says only whether the daemon is ready.
  if (response.status === 401 || (response.ok && path === "healthz" && !reply.board)) {
    setLocked(true);
    throw new Error("tokenTitle");
  }
  if (!response.ok) throw new Error(reply.error?.message ?? "unreachable");
  return reply;
}

function setLocked(isLocked) {
  $("unlock").hidden = !isLocked;
  $("app").hidden = $("state").hidden = isLocked;
  $("token-refused").hidden = !state.token;
  $("lock").hidden = isLocked || !state.token;
  if (isLocked) $("token").focus();
}

async function refresh() {
  const ticket = ++fetched.health;
  const health = await call("healthz").catch(() => null);
  if (ticket !== fetched.health) return;
  drawState(health);
  if (!health) return;
  state.health = health;
  setLocked(false);
  drawLevel(health);
  drawBoard(health);
  if (performance.now() - fetched.chartAt > CHART_MS) loadChart();
  // Summing traces up costs a small board real work, so it waits for news.
  if (health.load.answers !== fetched.answers && performance.now() - fetched.statsAt > STATS_MS) {
    Object.assign(fetched, { answers: health.load.answers, statsAt: performance.now() });
    call("v1/stats").then((stats) => drawStats((state.stats = stats)), () => (fetched.answers = null));
  }
}

async function loadChart() {
  const ticket = ++fetched.chart;
  fetched.chartAt = performance.now();
  const chart = await call(`v1/meteogram?${new URLSearchParams({ place: state.place, day: state.day, now })}`).catch(() => null);
  if (ticket !== fetched.chart) return;
  if (chart) state.chart = chart;
  else fetched.chartAt = -Infinity;
  drawChart();
}

function drawChart() {
  if (!state.chart) return;
  drawMeteogram($("meteogram"), state.chart, state.day, (day) => {
    state.day = day;
    drawChart();
  });
}

function drawTurns() {
  $("examples").hidden = state.turns.length > 0;
  show($("answers"), state.turns.map((turn) => (turn.view ??= turnView(turn))));
}

async function ask(question) {
  const turn = { question, open: state.turns[0]?.open ?? false };
  for (const details of $("answers").querySelectorAll("details")) details.open = false;
  state.turns = [turn, ...state.turns].slice(0, KEPT_TURNS);
  drawTurns();
  try {
    turn.answer = await call("v1/ask", "POST", { text: question, session, now }, ASK_PATIENCE_MS);
  } catch (error) {
    turn.fault = error.message;
    $("question").value ||= question;
  }
  turn.view = null;
  drawTurns();
  const about = turn.answer?.weather?.find((entry) => entry.place);
  if (about) {
    state.place = `${about.place.lat.toFixed(2)},${about.place.lon.toFixed(2)}`;
    state.day = about.start?.slice(0, 10) ?? "";
    loadChart();
  }
  fetched.statsAt = -Infinity;
  refresh();
}

async function setLevel(level) {
  try {
    await call("v1/level", "PUT", { level });
    await refresh();
  } catch (error) {
    $("reason").textContent = say(error.message);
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
  show($("examples"), say("examples").map((text) => el("button", { type: "button", click: () => ask(text) }, text)));
  for (const turn of state.turns) turn.view = null;
  drawTurns();
  drawChart();
  if (state.health) [drawState, drawLevel, drawBoard].forEach((draw) => draw(state.health));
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
onSubmit("unlock", "token", (token) => {
  remember("token", (state.token = token.replace(/[^ -~]/g, "?"))); // A header holds ASCII only.
  refresh();
});
$("lock").addEventListener("click", () => {
  remember("token", "");
  location.reload();
});
$("language").addEventListener("click", () => {
  const language = isChinese() ? "en" : "zh";
  remember("language", language);
  translate(language);
});
show($("levels"), ["auto", "0", "1", "2", "3"].map((level) =>
  el("button", { type: "button", value: level, click: () => setLevel(level) }, " ")));
addEventListener("resize", drawChart);

const poll = () => document.hidden || $("app").hidden || refresh();
document.addEventListener("visibilitychange", poll);
translate(recall("language") || navigator.language);
await refresh();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await poll();
}

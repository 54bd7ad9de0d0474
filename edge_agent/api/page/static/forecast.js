// Which forecast the chart shows: that of the last answer, or else the home's, which a first visit asks for.

import { call, explain, now } from "./daemon.js";
import { $, el, show } from "./dom.js";
import { drawMeteogram } from "./meteogram.js";
import { language, say } from "./words.js";

const FRESH_MS = 300_000, FETCH_PATIENCE_MS = 60_000;
const state = { chart: null, about: null, day: "", isMoving: false, ticket: 0, loadedAt: -Infinity };

/** An answer's place, its units, and the whole stretch that it spoke of there. */
function subjectOf(answer) {
  const entries = answer?.weather?.filter((entry) => entry.place) ?? [];
  const main = entries.find((entry) => entry.focus) ?? entries[0];
  if (!main) return null;
  const keyOf = ({ place }) => `${place.lat.toFixed(2)},${place.lon.toFixed(2)}`;
  const periods = entries.filter((entry) => entry.start && keyOf(entry) === keyOf(main));
  const [start, end] = [periods.map((entry) => entry.start).sort()[0], periods.map((entry) => entry.end).sort().at(-1)];
  return { place: keyOf(main), name: main.place.name, units: main.units, focus: main.focus, periods, start, end };
}

function queryOf(about) {
  const query = { now, language: language() };
  if (!about) return query;
  // An end at midnight belongs to the day before.
  const lastDay = about.end && new Date(Date.parse(`${about.end.slice(0, 16)}Z`) - 1).toISOString().slice(0, 10);
  const isLong = Date.parse(about.end) - Date.parse(about.start) > 7 * 864e5;
  const day = (isLong && about.focus) || about.start;
  const { temperature = "", depth = "" } = about.units ?? {};
  return { ...query, place: about.place, name: about.name, day: day?.slice(0, 10) ?? "", last_day: lastDay ?? "", temperature, depth };
}

export async function loadChart() {
  const ticket = ++state.ticket;
  state.loadedAt = performance.now();
  const chart = await call(`v1/meteogram?${new URLSearchParams(queryOf(state.about))}`).catch(() => null);
  if (ticket !== state.ticket) return null;
  if (chart) state.chart = chart;
  else state.loadedAt = -Infinity;
  drawChart();
  return chart;
}

export function refreshChart() {
  if (performance.now() - state.loadedAt > FRESH_MS) loadChart();
}

/** With no answer, the chart goes back to the home. */
export function chartAbout(answer) {
  Object.assign(state, { about: subjectOf(answer), day: "" });
  return loadChart();
}

export async function followAnswer(answer) {
  if (subjectOf(answer)) return chartAbout(answer);
  // Any other answer may have changed the home or the units.
  const before = state.chart, after = await loadChart();
  if (state.about && before && after && (before.home !== after.home || before.preference !== after.preference)) chartAbout(null);
}

export function drawChart() {
  const { chart, about, day } = state;
  if (!chart) return;
  $("home").hidden = !!chart.home && !state.isMoving;
  const choose = (chosen) => {
    state.day = chosen;
    drawChart();
  };
  const move = () => {
    state.isMoving = !state.isMoving;
    drawChart();
    $("town").focus();
  };
  if (chart.place) drawMeteogram($("meteogram"), chart, { about, day, choose, move });
  else show($("meteogram"));
}

export async function setHome(place) {
  show($("towns"));
  $("town-fault").textContent = "";
  try {
    const found = await call("v1/home", "PUT", { place, language: language() }, FETCH_PATIENCE_MS);
    if (found.place) {
      state.isMoving = false;
      return chartAbout(null);
    }
    $("town-fault").textContent = say(found.suggestions.length ? "similarTowns" : "unknownTown", place);
    show($("towns"), found.suggestions.map((town) => el("button", { type: "button", click: () => setHome(town) }, town)));
  } catch (fault) {
    $("town-fault").textContent = explain(fault);
  }
  $("town").value ||= place;
}

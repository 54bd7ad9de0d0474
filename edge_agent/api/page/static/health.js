// The level, the board and the figures from the traces.

import { $, el, meter, show } from "./dom.js";
import { duration, percent, reason, say } from "./words.js";

const figure = (name, value, isBad = false) =>
  el("div", {}, el("dt", {}, say(name)), el("dd", { class: isBad ? "bad" : null }, value));

/** `health` is null while the daemon is out of reach. */
export function drawState(health) {
  const text = !health ? say("away") : health.ready ? say("levelIs", health.effective) : say("starting");
  // It is read aloud whenever it changes.
  if ($("state").textContent !== text) show($("state"), el("i", { class: `dot tone-${health?.effective ?? "away"}` }), text);
  $("app").classList.toggle("stale", !health);
}

export function drawLevel(health) {
  for (const button of $("levels").children) {
    const label = [button.value !== "auto" && button.value, say(`level_${button.value}`)].filter(Boolean).join(" ");
    if (button.textContent !== label) button.textContent = label;
    button.setAttribute("aria-pressed", button.value === String(health.level));
  }
  show($("level-now"), el("i", { class: `dot tone-${health.effective}` }), say(`about_${health.effective}`));
  $("reason").textContent = reason(health.reason, "ownersReason");
}

export function drawBoard({ model, board, load, deadline_s, uptime_s }) {
  const cpu = [board.temp_c != null && `${Math.round(board.temp_c)} °C`, board.throttled && say("throttled")].filter(Boolean);
  const free = board.free_mb >= 1024 ? `${(board.free_mb / 1024).toFixed(1)} GB` : `${board.free_mb} MB`;
  show($("board"),
    figure("model", say(`model_${model.state}`), model.state === "failed"),
    model.usual_s > 0 && figure("modelCall", duration(1000 * model.usual_s)),
    figure("deadline", duration(1000 * deadline_s)),
    board.free_mb != null && figure("freeMemory", free),
    cpu.length > 0 && figure("cpu", cpu.join(", "), board.throttled),
    board.under_voltage != null && figure("power", say(board.under_voltage ? "powerLow" : "powerGood"), board.under_voltage),
    figure("inFlight", String(load.in_flight)),
    figure("uptime", duration(1000 * Math.max(1, Math.round(uptime_s)))));
}

export function drawStats(stats) {
  const title = el("h2", {}, say("health"), stats.questions > 0 && el("small", {}, say("lastQuestions", stats.questions)));
  if (!stats.questions) return show($("stats"), title, el("p", { class: "soft" }, say("noQuestions")));
  const runs = Object.values(stats.steps).reduce((sum, count) => sum + count, 0);
  show($("stats"), title,
    stats.flags.map(({ kind, count, tool, traces }) =>
      el("p", { class: "flag" }, say(kind, count, tool), el("code", {}, `edge-agent trace ${traces[0]}`))),
    el("dl", { class: "figures" },
      figure("answered", percent((stats.statuses.answered ?? 0) / stats.questions)),
      figure("median", duration(stats.p50_ms)),
      figure("p95", duration(stats.p95_ms))),
    levelsView(Object.entries(stats.levels)),
    barsView("hitRates", ["result", "step", "tool"].map((name) => [say(`cache_${name}`), stats.caches[name].rate])),
    barsView("stepsPerRun", Object.entries(stats.steps).map(([steps, count]) => [say("stepCount", +steps), count / runs])),
    toolsView(Object.entries(stats.tools)));
}

function levelsView(levels) {
  const totalMs = levels.reduce((sum, [, row]) => sum + row.total_ms, 0);
  return [
    el("h3", {}, say("timeAtLevel")),
    meter(levels.map(([tone, row]) => ({ tone, share: row.total_ms / totalMs }))),
    el("p", { class: "legend" }, levels.map(([level, row]) =>
      el("span", {}, el("i", { class: `dot tone-${level}` }), `${level} ${say(`level_${level}`)} · ${duration(row.total_ms)}`))),
  ];
}

function barsView(title, rows) {
  return rows.length > 0 && [
    el("h3", {}, say(title)),
    el("div", { class: "bars" }, rows.map(([name, share]) =>
      [el("span", {}, name), meter([{ share, tone: 0 }]), el("span", {}, percent(share))])),
  ];
}

function toolsView(tools) {
  const row = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return tools.length > 0 && el("table", {},
    row("th", ["tool", "calls", "success", "median"].map((name) => say(name))),
    tools.map(([name, tool]) => row("td", [name, tool.calls, percent(tool.success), duration(tool.p50_ms)])));
}

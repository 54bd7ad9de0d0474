// The week as a strip of days, and the chosen day and the next by the hour. A missing figure is a gap, never 0.

import { el, show, svg } from "./dom.js";
import { isChinese, locale, say } from "./words.js";

const HEIGHT = 210, TEMPERATURE = [38, 108], RAIN = [132, 186], MIN_SPAN_DEGREES = 6, MIN_SCALE_MM = 2, MIN_CHANCE_PCT = 6;
const CLOUD = "M7 15a4 4 0 0 1-.5-7.97 5.5 5.5 0 0 1 10.6 1A3.5 3.5 0 0 1 17 15z";
const SKIES = [
  ["storm", /storm/, { cloud: CLOUD, sun: "M13 16l-2.5 3h3L11 22.5" }],
  ["snow", /snow|sleet/, { cloud: CLOUD, wet: "M8 19v.1M12 18.5v.1M16 19v.1M10 22v.1M14 22v.1" }],
  ["rain", /rain|drizzle|showers/, { cloud: CLOUD, wet: "M8.5 18l-1 3M12.5 18l-1 3M16.5 18l-1 3" }],
  ["fog", /fog|haze|dust/, { cloud: "M5 8h14M3 12h16M6 16h15" }],
  ["cloud", /overcast/, { cloud: "M7 18a4 4 0 0 1-.5-7.97 5.5 5.5 0 0 1 10.6 1A3.5 3.5 0 0 1 17 18z" }],
  ["mixed", /partly/, { sun: "M13.5 7a3.7 3.7 0 0 1 6.3 3.6M17 2v.5M22 4.5l-.5.4",
    cloud: "M6 20a4 4 0 0 1-.5-7.97 5.5 5.5 0 0 1 10.6 1A3.5 3.5 0 0 1 16 20z" }],
  ["sun", /clear/, { sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.6 5.6l1.1 1.1M17.3 17.3l1.1 1.1M5.6 18.4l1.1-1.1M17.3 6.7l1.1-1.1" }],
];

// Times are the place's own, so they are read from the text and never moved into the browser's zone.
const dateOf = (time) => time.slice(0, 10);
const clockOf = (time) => time.slice(11, 16);
const dayName = (date, parts) => new Date(`${date}T00:00Z`).toLocaleDateString(locale(), { ...parts, timeZone: "UTC" });
const has = (hours, name) => hours.some((hour) => hour[name] != null);
const inUnits = (celsius, { units }) => (units.temperature === "F" ? celsius * 1.8 + 32 : celsius);
const degrees = (celsius, chart) => (celsius == null ? "–" : `${Math.round(inUnits(celsius, chart))}°`);
const depth = (mm, { units }) => (units.depth === "in" ? `${(mm / 25.4).toFixed(2)} in` : `${+mm.toFixed(1)} mm`);

export function drawMeteogram(card, chart, chosenDate, choose) {
  const name = chart.place && (isChinese() ? chart.place.name_zh : chart.place.name);
  const title = el("h2", { class: "place" }, name ?? say("forecast"),
    chart.sample && el("span", { class: "tag warn" }, say("sample")));
  if (!chart.days.length) {
    const [advice, command] = name ? ["noForecast", "weather sync"] : ["noHome", "config set home PLACE"];
    return show(card, title, el("p", { class: "soft" }, `${say(advice)} `, el("code", {}, `edge-agent ${command}`)));
  }
  const chosen = chart.days.find((day) => day.date === chosenDate) ?? chart.days[0];
  const strip = el("div", { class: "days" }, chart.days.map((day) => dayView(day, day === chosen, chart, choose)));
  const hadFocus = card.contains(document.activeElement);
  show(card, title, strip);
  card.append(...hoursView(chart, chosen.date, strip.clientWidth), el("p", { class: "note" }, credits(chart)));
  if (hadFocus) strip.querySelector("[aria-pressed=true]").focus();
}

function credits({ days, sample, attribution, fetched_at: at }) {
  const source = sample ? [] : [attribution, say("fetched", `${dateOf(at)} ${clockOf(at)}`)];
  return [...(days.some((day) => day.partial) ? [say("partial")] : []), ...source].join(" · ");
}

function dayView(day, isChosen, chart, choose) {
  const [sky, , strokes = {}] = SKIES.find(([, pattern]) => pattern.test(day.condition ?? "")) ?? [];
  const wetness = day.precip_chance_pct == null ? day.precip_mm > 0 && depth(day.precip_mm, chart) : `${day.precip_chance_pct}%`;
  const name = day.date === dateOf(chart.now) ? say("today") : dayName(day.date, { weekday: "short" });
  return el("button", { type: "button", "aria-pressed": isChosen, title: day.date, click: () => choose(day.date) },
    el("span", { class: "name" }, name, day.partial && "*"),
    svg("svg", { viewBox: "0 0 24 24", class: "sky", role: sky && "img", "aria-label": sky && say(`sky_${sky}`) },
      Object.entries(strokes).map(([part, d]) => svg("path", { class: part, d }))),
    el("b", {}, degrees(day.temp_max_c, chart)),
    el("span", { class: "soft" }, degrees(day.temp_min_c, chart)),
    el("span", { class: day.precip_chance_pct < 10 && !day.precip_mm ? "wetness dry" : "wetness" }, wetness));
}

function hoursView(chart, date, width) {
  const count = width < 480 ? 24 : 48;
  const start = Math.min(chart.hours.findIndex((hour) => dateOf(hour.time) === date), chart.hours.length - count);
  const hours = chart.hours.slice(start, start + count);
  if (!["temp_c", "precip_mm", "precip_chance_pct"].some((name) => has(hours, name))) {
    return [el("p", { class: "soft" }, say("dailyOnly"))];
  }
  const step = width / count, x = (index) => (index + 0.5) * step;
  const legend = el("p", { class: "legend readout" });
  const cursor = svg("rect", { class: "cursor", y: 20, width: 0, height: RAIN[1] - 20 });
  const point = (index) => {
    cursor.setAttribute("x", (index ?? 0) * step);
    cursor.setAttribute("width", hours[index] ? step : 0);
    show(legend, legendOf(hours[index], hours, chart));
  };
  const follow = (event) => point(Math.floor((event.clientX - plot.getBoundingClientRect().left) / step));
  const leave = (event) => event.pointerType === "mouse" && point(null);
  const plot = svg("svg",
    { class: "plot", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": say("chart"),
      pointermove: follow, pointerdown: follow, pointerleave: leave },
    cursor, axis(hours, chart, x, step), rain(hours, chart, step), temperature(hours, chart, x));
  point(null);
  return [plot, legend];
}

function legendOf(hour, hours, chart) {
  const entry = (name, value) => el("span", {}, el("i", { class: `dot ${name}` }), hour ? value ?? "–" : say(name));
  return [
    hour && el("b", {}, `${dayName(dateOf(hour.time), { weekday: "short" })} ${clockOf(hour.time)}`),
    entry("temperature", hour && degrees(hour.temp_c, chart) + chart.units.temperature),
    has(hours, "precip_mm") && entry("amount", hour?.precip_mm == null ? null : depth(hour.precip_mm, chart)),
    has(hours, "precip_chance_pct") && entry("chance", hour?.precip_chance_pct == null ? null : `${hour.precip_chance_pct}%`),
  ];
}

function axis(hours, chart, x, step) {
  const now = (Date.parse(chart.now) - Date.parse(hours[0].time)) / 36e5 * step, width = hours.length * step;
  const marks = hours.map(({ time }, index) => [
    dateOf(time) !== dateOf(hours[index - 1]?.time ?? "") && index < hours.length - 6 && [
      index > 0 && svg("path", { class: "rule", d: `M${index * step} 0V${RAIN[1]}` }),
      svg("text", { class: "date", x: index * step + (index ? 8 : 0), y: 12 },
        dayName(dateOf(time), { weekday: "short", day: "numeric", month: "short" })),
    ],
    /^(06|12|18)/.test(clockOf(time)) && svg("text", { x: x(index), y: HEIGHT - 6 }, clockOf(time)),
  ]);
  return svg("g", {}, marks, svg("path", { class: "rule", d: `M0 ${RAIN[1]}H${width}` }),
    now >= 0 && now <= width && svg("path", { class: "now", d: `M${now} 20V${RAIN[1]}` }, svg("title", {}, say("now"))));
}

function rain(hours, chart, step) {
  const most = Math.max(...hours.map((hour) => hour.precip_mm ?? 0)), full = RAIN[1] - RAIN[0];
  const heightOf = (mm) => Math.max(2, full * mm / Math.max(most, MIN_SCALE_MM));
  const bar = (name, index, inset, height) =>
    svg("rect", { class: name, x: index * step + inset, y: RAIN[1] - height, width: step - 2 * inset, height, rx: 1.5 });
  const wettest = hours.findIndex((hour) => hour.precip_mm === most);
  const width = hours.length * step;
  return svg("g", {},
    has(hours, "precip_chance_pct") && [
      svg("path", { class: "rule faint", d: `M0 ${RAIN[0]}H${width}` }),
      svg("text", { class: "scale", x: width, y: RAIN[0] - 4 }, "100%"),
    ],
    hours.map((hour, index) => [
      hour.precip_chance_pct >= MIN_CHANCE_PCT && bar("chance", index, 0.5, full * hour.precip_chance_pct / 100),
      hour.precip_mm > 0 && bar("amount", index, step / 4, heightOf(hour.precip_mm)),
    ]),
    most > 0 && svg("text", {
      class: "most", x: Math.min(Math.max(wettest + 0.5, 2), hours.length - 4) * step, y: RAIN[1] - heightOf(most) - 4,
    }, depth(most, chart)));
}

function temperature(hours, chart, x) {
  const known = hours.map((hour) => hour.temp_c).filter((celsius) => celsius != null);
  const low = Math.min(...known), high = Math.max(...known), span = Math.max(high - low, MIN_SPAN_DEGREES);
  const [top, bottom] = TEMPERATURE, y = (celsius) => (top + bottom) / 2 - (bottom - top) * (celsius - (low + high) / 2) / span;
  const line = hours.map(({ temp_c: celsius }, index) =>
    celsius == null ? "" : `${hours[index - 1]?.temp_c == null ? "M" : "L"}${x(index)} ${y(celsius)}h0`);
  const labels = hours.map(({ temp_c: celsius, time }, index) =>
    celsius != null && parseInt(clockOf(time), 10) % 3 === 0 && index > 0 && [
      svg("circle", { cx: x(index), cy: y(celsius), r: 2.5 }),
      svg("text", { class: "degrees", x: x(index), y: y(celsius) - 10 }, degrees(celsius, chart)),
    ]);
  return svg("g", { class: "temperature" }, svg("path", { d: line.join("") }), labels);
}

// The week as a strip of days, and the chosen day and the next by the hour. A missing figure is a gap, never 0.

import { el, show, svg } from "./dom.js";
import { credit, language, locale, say } from "./words.js";

const HEIGHT = 210, TEMPERATURE = [38, 108], RAIN = [132, 186], MIN_SPAN_DEGREES = 6, MIN_SCALE_MM = 2, MIN_CHANCE_PCT = 6;
const SCALED_CHANCE_PCT = 30, MIN_DAY_PX = 36, DATE_PX = 90, LABEL_PX = 28;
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
const degrees = (row, name) => (row.shown[name] == null ? "–" : `${row.shown[name]}°`);
const overlaps = (periods, start, end) => periods.some((period) => Date.parse(period.start) < end && start < Date.parse(period.end));
const isAsked = (hour, periods) => overlaps(periods, Date.parse(hour.time), Date.parse(hour.time) + 36e5);

/** `about` is the last answer's subject, if it had one, and `day` the date that was clicked since. */
export function drawMeteogram(card, chart, { about, day, choose, move }) {
  const title = el("h2", { class: "place" },
    el("span", {}, chart.place.names[language()], el("small", {}, `°${chart.units.temperature}`)),
    chart.place.is_home && el("button", { type: "button", class: "quiet", click: move }, say("changeHome")),
    chart.sample && el("span", { class: "tag warn" }, say("sample")));
  if (!chart.days.length) return show(card, title, el("p", { class: "soft" }, say("noForecast")));
  const periods = about?.periods ?? [], asked = chart.hours.filter((hour) => isAsked(hour, periods));
  const picked = day || about?.focus;
  const chosen = new Set((picked ? [picked] : (asked.length ? asked : [chart.hours[0]]).map((hour) => hour.time)).map(dateOf));
  const strip = el("div", { class: "days" }, chart.days.map((one) => dayView(one, chosen.has(one.date), chart, choose)));
  const hadFocus = card.querySelector(".days :focus");
  show(card, title, strip);
  const wanted = day || !asked.length ? chart.hours.filter((hour) => chosen.has(dateOf(hour.time))) : asked;
  const hours = windowOf(chart.hours, wanted, !day && about?.focus, strip.clientWidth);
  card.append(...hoursView(chart, hours, periods, strip.clientWidth), el("p", { class: "note" }, credits(chart)));
  if (hadFocus) strip.querySelector("[aria-pressed=true]")?.focus();
}

/** All the wanted hours, from midnight if they fit. Of more than can be drawn, those around the focus. */
function windowOf(hours, wanted, focus, width) {
  const first = Math.max(0, hours.indexOf(wanted[0])), end = hours.indexOf(wanted.at(-1)) + 1;
  const count = Math.max(width < 480 ? 24 : 48, Math.min(end - first, 24 * Math.floor(width / MIN_DAY_PX)));
  const midnightOf = (time) => hours.findIndex((hour) => dateOf(hour.time) === dateOf(time));
  let start = midnightOf(hours[first].time);
  if (end - first > count) start = Math.max(first, Math.min(focus ? midnightOf(focus) : 0, end - count));
  else if (end > start + count) start = first - Math.floor((count - (end - first)) / 2);
  start = Math.max(0, Math.min(start, hours.length - count));
  return hours.slice(start, start + count);
}

function credits({ days, sample, attribution, fetched_at: at }) {
  const source = sample ? [] : [credit(attribution), say("fetched", `${dateOf(at)} ${clockOf(at)}`)];
  return [...(days.some((day) => day.partial) ? [say("partial")] : []), ...source].join(" · ");
}

function dayView(day, isChosen, chart, choose) {
  const [sky, , strokes = {}] = SKIES.find(([, pattern]) => pattern.test(day.condition ?? "")) ?? [];
  const wetness = day.precip_chance_pct == null ? day.precip_mm > 0 && day.shown.precip_mm : `${day.precip_chance_pct}%`;
  const name = day.date === dateOf(chart.now) ? say("today") : dayName(day.date, { weekday: "short" });
  return el("button", { type: "button", "aria-pressed": isChosen, title: day.date, click: () => choose(day.date) },
    el("span", { class: "name" }, name, day.partial && "*"),
    svg("svg", { viewBox: "0 0 24 24", class: "sky", role: sky && "img", "aria-label": sky && say(`sky_${sky}`) },
      Object.entries(strokes).map(([part, d]) => svg("path", { class: part, d }))),
    el("b", {}, degrees(day, "temp_max_c")),
    el("span", { class: "soft" }, degrees(day, "temp_min_c")),
    el("span", { class: day.precip_chance_pct < 10 && !day.precip_mm ? "wetness dry" : "wetness" }, wetness));
}

function hoursView(chart, hours, periods, width) {
  if (!["temp_c", "precip_mm", "precip_chance_pct"].some((name) => has(hours, name))) {
    return [el("p", { class: "soft" }, say("dailyOnly"))];
  }
  const step = width / hours.length, x = (index) => (index + 0.5) * step;
  const band = (name, index, size) => svg("rect", { class: name, x: index * step, y: 20, width: size * step, height: RAIN[1] - 20 });
  const legend = el("p", { class: "legend readout" }), cursor = band("cursor", 0, 0);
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
    hours.map((hour, index) => isAsked(hour, periods) && band("asked", index, 1)),
    cursor, axis(hours, chart, x, step), rain(hours, step), temperature(hours, periods, x, step));
  point(null);
  return [plot, legend];
}

/** Whether this hour gets a label, where one needs so many pixels. */
function isLabelled(time, step, pixels) {
  const every = [3, 6, 12].find((gap) => gap * step >= pixels) ?? 24;
  return (parseInt(clockOf(time), 10) + 12) % every === 0;
}

function legendOf(hour, hours, chart) {
  const entry = (name, value) => el("span", {}, el("i", { class: `dot ${name}` }), hour ? value ?? "–" : say(name));
  return [
    hour && el("b", {}, `${dayName(dateOf(hour.time), { weekday: "short" })} ${clockOf(hour.time)}`),
    entry("temperature", hour && degrees(hour, "temp_c") + chart.units.temperature),
    has(hours, "precip_mm") && entry("amount", hour?.shown.precip_mm),
    has(hours, "precip_chance_pct") && entry("chance", hour?.precip_chance_pct == null ? null : `${hour.precip_chance_pct}%`),
  ];
}

function axis(hours, chart, x, step) {
  const now = (Date.parse(chart.now) - Date.parse(hours[0].time)) / 36e5 * step, width = hours.length * step;
  const dateLabel = (date, index) => {
    const room = step * hours.filter((hour) => dateOf(hour.time) === date).length;
    const parts = room < DATE_PX ? { weekday: "short" } : { weekday: "short", day: "numeric", month: "short" };
    return room >= MIN_DAY_PX && svg("text", { class: "date", x: index * step + (index ? 4 : 0), y: 12 }, dayName(date, parts));
  };
  const isInside = (index) => x(index) > 16 && x(index) < width - 16;
  const marks = hours.map(({ time }, index) => [
    dateOf(time) !== dateOf(hours[index - 1]?.time ?? "") && [
      index > 0 && svg("path", { class: "rule", d: `M${index * step} 0V${RAIN[1]}` }),
      dateLabel(dateOf(time), index),
    ],
    isLabelled(time, step, 56) && isInside(index) && svg("text", { x: x(index), y: HEIGHT - 6 }, clockOf(time)),
  ]);
  return svg("g", {}, marks, svg("path", { class: "rule", d: `M0 ${RAIN[1]}H${width}` }),
    now >= 0 && now <= width && svg("path", { class: "now", d: `M${now} 20V${RAIN[1]}` }, svg("title", {}, say("now"))));
}

function rain(hours, step) {
  const most = Math.max(...hours.map((hour) => hour.precip_mm ?? 0)), full = RAIN[1] - RAIN[0];
  const heightOf = (mm) => Math.max(2, full * mm / Math.max(most, MIN_SCALE_MM));
  const bar = (name, index, inset, height) =>
    svg("rect", { class: name, x: index * step + inset, y: RAIN[1] - height, width: step - 2 * inset, height, rx: 1.5 });
  const wettest = hours.findIndex((hour) => hour.precip_mm === most);
  const width = hours.length * step;
  return svg("g", {},
    // Alone in an empty band, the top of the scale would read as a forecast.
    hours.some((hour) => hour.precip_chance_pct >= SCALED_CHANCE_PCT) && [
      svg("path", { class: "rule faint", d: `M0 ${RAIN[0]}H${width}` }),
      svg("text", { class: "scale", x: width, y: RAIN[0] - 4 }, "100%"),
    ],
    hours.map((hour, index) => [
      hour.precip_chance_pct >= MIN_CHANCE_PCT && bar("chance", index, 0.5, full * hour.precip_chance_pct / 100),
      hour.precip_mm > 0 && bar("amount", index, step / 4, heightOf(hour.precip_mm)),
    ]),
    most > 0 && svg("text", {
      class: "most", x: Math.min(Math.max((wettest + 0.5) * step, 24), width - 56), y: RAIN[1] - heightOf(most) - 4,
    }, hours[wettest].shown.precip_mm));
}

function temperature(hours, periods, x, step) {
  const known = hours.map((hour) => hour.temp_c).filter((celsius) => celsius != null);
  const low = Math.min(...known), high = Math.max(...known), span = Math.max(high - low, MIN_SPAN_DEGREES);
  const [top, bottom] = TEMPERATURE, y = (celsius) => (top + bottom) / 2 - (bottom - top) * (celsius - (low + high) / 2) / span;
  const line = hours.map(({ temp_c: celsius }, index) =>
    celsius == null ? "" : `${hours[index - 1]?.temp_c == null ? "M" : "L"}${x(index)} ${y(celsius)}h0`);
  const labels = labelled(hours, periods, step).map((hour) => {
    const cx = x(hours.indexOf(hour)), cy = y(hour.temp_c), inside = Math.min(Math.max(cx, 12), hours.length * step - 12);
    return [svg("circle", { cx, cy, r: 2.5 }), svg("text", { class: "degrees", x: inside, y: cy - 10 }, degrees(hour, "temp_c"))];
  });
  return svg("g", { class: "temperature" }, svg("path", { d: line.join("") }), labels);
}

/** The hours whose temperature is written. The answer's own low and high come first, then each day's, then what fits. */
function labelled(hours, periods, step) {
  const known = hours.filter((hour) => hour.temp_c != null);
  const extremes = (some) => {
    const sorted = [...some].sort((a, b) => a.temp_c - b.temp_c);
    return sorted.length ? [sorted[0], sorted.at(-1)] : [];
  };
  const days = [...new Set(known.map((hour) => dateOf(hour.time)))].map((date) => known.filter((hour) => dateOf(hour.time) === date));
  const regular = 3 * step < LABEL_PX ? [] : known.filter((hour) => isLabelled(hour.time, step, LABEL_PX));
  const chosen = [...new Set(extremes(known.filter((hour) => isAsked(hour, periods))))];
  for (const hour of [...days.flatMap(extremes), ...regular]) {
    if (chosen.every((other) => Math.abs(hours.indexOf(other) - hours.indexOf(hour)) * step >= LABEL_PX)) chosen.push(hour);
  }
  return chosen;
}

// Builds the HTML report from the data beside it; page.d.ts has the types. A guest wrote much of
// that data, so it only ever becomes text nodes.
"use strict";

const COLUMNS = 80;
const BOLD = 1, DIM = 2, UNDERLINE = 4, REVERSE = 8;
const WORST_FIRST = ["error", "fail", "warn", "known", "skip", "pass"];
// Inputs take no game time and a thinned moment may take minutes, so playing bounds each pause.
const SHORTEST_HOLD = 40, LONGEST_HOLD = 400;
// Work spans orders of magnitude, so its plot shows this many below the limit.
const WORK_DECADES = 4;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children Empty ones are left out.
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(className: string, act: () => void, ...children: Child[]) => HTMLButtonElement} */
const button = (className, act, ...children) =>
  Object.assign(make("button", className, ...children), { onclick: act });

/** @type {(status: string) => HTMLElement} */
const badge = (status) => make("span", `badge ${status}`, status);

/** @type {(elements: Element[], chosen: number) => void} */
const choose = (elements, chosen) =>
  elements.forEach((element, at) => element.setAttribute("aria-current", String(at === chosen)));

/** Three figures, cut short as in the text report. @param {number} value */
function rounded(value) {
  const places = value >= 100 ? 1 : value >= 10 ? 10 : 100;
  return Math.floor(value * places + 1e-9) / places;
}

/** @type {(nanoseconds: number) => string} */
function duration(nanoseconds) {
  if (nanoseconds >= 1e9) return `${rounded(nanoseconds / 1e9)}s`;
  return nanoseconds >= 1e6 ? `${rounded(nanoseconds / 1e6)}ms` : `${rounded(nanoseconds / 1e3)}µs`;
}

/** @type {(bytes: number) => string} */
const size = (bytes) => `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(parts: unknown[], between: string) => string} */
const joined = (parts, between) => parts.filter(Boolean).join(between);

/** @type {(a: {status: string}, b: {status: string}) => number} */
const worstFirst = (a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status);

/** @type {(type: string, ariaLabel: string) => HTMLInputElement} */
const input = (type, ariaLabel) => Object.assign(make("input", ""), { type, ariaLabel });

// ---- Screens ----

/** @type {(number: number, unset: string) => string} */
const colour = (number, unset) => (number < 0 ? unset : `#${number.toString(16).padStart(6, "0")}`);

/** Each run is given the width of its columns, so any font keeps the grid. @param {Run} run */
function drawRun([text, columns, foreground, background, style]) {
  const span = make("span", /^[ -~]*$/.test(text) ? "" : "glyph", text);
  const colours = [colour(foreground, "var(--ink)"), colour(background, "var(--paper)")];
  const [ink, paper] = style & REVERSE ? colours.reverse() : colours;
  span.style.width = `${(100 * columns) / COLUMNS}%`;
  span.style.color = style & DIM ? `color-mix(in srgb, ${ink} 60%, ${paper})` : ink;
  if (paper !== "var(--paper)") span.style.background = paper;
  if (style & BOLD) span.style.fontWeight = "bold";
  if (style & UNDERLINE) span.style.textDecoration = "underline";
  return span;
}

/** @type {(caption: string, rows: Run[][] | null, marks?: number[]) => HTMLElement} */
function drawScreen(caption, rows, marks = []) {
  const grid = make("div", "grid", !rows && make("p", "absent", "no frame"));
  for (const row of rows ?? []) grid.append(make("div", "row", ...row.map(drawRun)));
  // Neighbours share an outline, which would otherwise hide a changed word.
  for (let at = 0, count; at < marks.length; at += count) {
    const row = Math.floor(marks[at] / COLUMNS), column = marks[at] % COLUMNS;
    count = 1;
    while (column + count < COLUMNS && marks[at + count] === marks[at] + count) count++;
    const mark = grid.appendChild(make("mark", ""));
    mark.title = `row ${row}, column ${column}${count > 1 ? ` to ${column + count - 1}` : ""}`;
    mark.style.cssText = `--row: ${row}; --column: ${column}; --count: ${count}`;
  }
  return make("figure", "screen", make("figcaption", "", caption), make("div", "glass", grid));
}

/**
 * One screen leaves room for the rest beside it.
 * @type {(count: number, screens: HTMLElement, rest: HTMLElement) => HTMLElement}
 */
const stage = (count, screens, rest) =>
  make("div", count === 1 ? "stage solo" : "stage", count > 0 && screens, rest);

// ---- The timeline ----

/** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * Plots one measure under its limit. A moment is as wide as the callbacks that it stands for.
 * @param {{name: "work" | "memory", title: string, limit: number, label: (value: number) => string,
 *          scale: (shareOfLimit: number) => number}} measure
 * @param {Moment[]} moments
 * @param {(index: number) => void} seek
 */
function drawPlot({ name, title, limit, label, scale }, moments, seek) {
  const edges = [0];
  moments.forEach((moment, at) => edges.push(edges[at] + moment.callbacks));
  const width = edges[moments.length], peak = Math.max(...moments.map((moment) => moment[name]));
  /** @param {number} value */
  const y = (value) => Math.min(100, Math.max(0, 100 - 88 * scale(value / limit))).toFixed(1);
  const outline = moments.map((moment, at) => `V${y(moment[name])}H${edges[at + 1]}`).join("");
  const picture = shape("svg", { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none" });
  const cursor = shape("path", { class: "cursor" }), reading = make("b", "reading");
  picture.append(shape("path", { class: "area", d: `M0 100${outline}V100` }),
    shape("path", { class: "limit", d: `M0 ${y(limit)}H${width}` }), cursor);
  picture.onpointerdown = picture.onpointermove = (event) => {
    const box = picture.getBoundingClientRect(), x = (width * (event.clientX - box.x)) / box.width;
    if (event.buttons) seek(edges.filter((edge) => edge < x).length - 1);
  };
  const bounds = make("span", "quiet", `peak ${label(peak)}, limit ${label(limit)}`);
  return {
    element: make("figure", `plot ${name}${peak >= limit ? " over" : ""}`,
      make("figcaption", "", make("span", "", `${title} `, reading), bounds), picture),
    /** @param {number} index */
    show(index) {
      reading.textContent = label(moments[index][name]);
      cursor.setAttribute("d", `M${(edges[index] + edges[index + 1]) / 2} 0V100`);
    },
  };
}

/** @type {(moment: Moment) => boolean} */
const isIdle = (moment) => moment.events === "wake\n" && !moment.omitted;

/**
 * Lists what happened. A stretch of bare wakes in one step is one entry.
 * @type {(moments: Moment[], seek: (index: number) => void) => View}
 */
function drawEvents(moments, seek) {
  /** @type {{first: Moment, last: number, callbacks: number}[]} */
  const entries = [];
  moments.forEach((moment, at) => {
    const entry = entries.at(-1);
    if (entry?.first.step === moment.step && isIdle(entry.first) && isIdle(moment))
      Object.assign(entry, { last: at, callbacks: entry.callbacks + moment.callbacks });
    else entries.push({ first: moment, last: at, callbacks: moment.callbacks });
  });
  const items = entries.map(({ first, last, callbacks }) =>
    button("", () => seek(last), make("span", "quiet", `${moments[last].time.toFixed(2)}s`),
      make("span", "what", first.events, first.omitted > 0 && `and ${first.omitted} more`),
      make("span", "quiet", callbacks > 1 && counted(callbacks, "callback"))));
  const element = make("div", "events", ...items);
  return {
    element,
    show(index) {
      const at = entries.findIndex((entry) => entry.last >= index);
      choose(items, at);
      element.scrollTop = items[at].offsetTop - element.clientHeight / 2;
    },
  };
}

/** A step's number means something only if it came from a file. @param {Moment} moment */
function describeMoment({ time, step, line }) {
  return joined([`${time.toFixed(2)}s`, line && `step ${step + 1}, line ${line}`], ", ");
}

/**
 * Fills `holder`, which must be on the page for the events to scroll.
 * @type {(holder: HTMLElement, timeline: Timeline, start: number) => void}
 */
function drawPlayer(holder, { moments, seats, rows, deadline, memory_limit }, start) {
  const last = moments.length - 1;
  let index = 0, timer = 0;
  const slider = Object.assign(input("range", "Moment"), { max: String(last) });
  const place = make("output", "place"), screens = make("div", "screens");
  const toggle = button("toggle", () => (timer ? pause() : play(index < last ? index : 0)), "Play");
  const views = [
    drawPlot({ name: "work", title: "Work (log scale)", limit: deadline, label: duration,
      scale: (share) => 1 + Math.log10(share) / WORK_DECADES }, moments, seek),
    drawPlot({ name: "memory", title: "Memory", limit: memory_limit, label: size,
      scale: (share) => share }, moments, seek),
    drawEvents(moments, seek),
  ];

  /** @param {number} wanted */
  function show(wanted) {
    index = Math.min(last, Math.max(0, wanted));
    slider.value = String(index);
    place.textContent = describeMoment(moments[index]);
    screens.replaceChildren(...moments[index].screens.map((screen, at) =>
      drawScreen(`seat ${seats[at]}`, screen && screen.map((row) => rows[row]))));
    for (const view of views) view.show(index);
  }
  function pause() {
    clearTimeout(timer);
    timer = 0;
    toggle.textContent = "Play";
  }
  /** @param {number} wanted */
  function seek(wanted) {
    pause();
    show(wanted);
  }
  /** @param {number} wanted */
  function play(wanted) {
    if (wanted >= last || !toggle.isConnected) return seek(wanted);
    show(wanted);
    toggle.textContent = "Pause";
    const gap = 1000 * (moments[index + 1].time - moments[index].time);
    timer = setTimeout(play, Math.min(LONGEST_HOLD, Math.max(SHORTEST_HOLD, gap)), index + 1);
  }

  slider.oninput = () => seek(Number(slider.value));
  holder.replaceChildren(
    make("div", "controls", toggle, button("back", () => seek(index - 1), "Back"),
      button("next", () => seek(index + 1), "Next"), slider, place),
    stage(seats.length, screens,
      make("div", "gauges", make("div", "", views[0].element, views[1].element),
        views[2].element)));
  show(start);
}

/**
 * The report's own run and each finding's reproduction, one at a time.
 * @param {Judged} report
 */
function drawTimelines(report) {
  const sources = [["script", report.timeline],
    ...Object.entries(report.evidence).map(([name, evidence]) => [name, evidence?.timeline])];
  const kept = /** @type {[string, Timeline][]} */ (sources.filter(([, timeline]) => timeline))
    .filter(([, timeline]) => timeline.moments.length);
  const player = make("div", "player"), own = kept[0]?.[1] === report.timeline;
  /** @type {(at: number, step?: number) => void} */
  const open = (at, step = Infinity) => {
    choose(tabs, at);
    const timeline = kept[at][1];
    drawPlayer(player, timeline, timeline.moments.filter((each) => each.step <= step).length - 1);
  };
  const tabs = kept.map(([name], at) => button("", () => open(at), name));
  const leftOut = sources.some(([, timeline]) => timeline === false) &&
    make("p", "quiet left-out", "A timeline was left out to keep this page small.");
  return {
    element: kept.length === 0 ? leftOut : make("section", "card timeline",
      make("h3", "", "Timeline", tabs.length > 1 && make("span", "tabs", ...tabs)),
      leftOut, player),
    /** Gives what opens the timeline at a finding, if it is on one. @param {Verdict} [finding] */
    opener(finding) {
      const at = kept.findIndex(([name]) => name === finding?.name);
      if (at >= 0) return () => open(at);
      if (own && !finding?.plan) return () => open(0, finding?.line ? finding.step : Infinity);
      return null;
    },
    openFirst: () => kept.length && open(0),
  };
}

// ---- Reports ----

/** @type {(heading: string, text?: string) => Child} */
const block = (heading, text) =>
  text && make("div", "block", make("h4", "", heading), make("pre", "", text.trimEnd()));

/** @type {(report: Judged, finding: Verdict, onTimeline: Child) => HTMLElement} */
function drawFinding(report, finding, onTimeline) {
  const screens = report.evidence[finding.name]?.screens ?? [];
  const status = finding.waived ? "waived" : finding.status === "pass" ? "known" : finding.status;
  const facts = [
    finding.waived && `waived: ${finding.waived}`,
    finding.limit && `limit: ${finding.limit}; measured: ${finding.measured}`,
    finding.plan && `found by: ${finding.plan}`,
    finding.line && report.script && `at ${report.script}:${finding.line}`,
    screens.length === 2 && `${counted(screens[0].marks.length, "differing cell")} marked`,
  ];
  return make("section", `card finding ${status}`,
    make("h3", "", badge(status), finding.name, onTimeline),
    make("pre", "detail", finding.detail.trimEnd()),
    make("p", "quiet facts", joined(facts, " · ")),
    stage(screens.length,
      make("div", "screens", ...screens.map(({ caption, rows, marks }) =>
        drawScreen(`seat ${finding.seat}${caption && `, ${caption}`}`, rows, marks))),
      make("div", "blocks",
        block("Backtrace", finding.backtrace), block("Last log lines", finding.log),
        block("This scenario reproduces it", finding.scenario), block("Run", finding.command))));
}

/** @param {Verdict} verdict */
function drawVerdict({ name, status, limit, measured, waived }) {
  const measure = waived ? "waived" : status === "pass" && limit && `${measured} of ${limit}`;
  return make("li", status, make("span", "sign", { pass: "✓", warn: "!" }[status] ?? "✗"), name,
    measure && make("span", "quiet", measure));
}

/** @type {(holder: HTMLElement, report: Judged) => void} */
function drawReport(holder, report) {
  const timelines = drawTimelines(report);
  const findings = report.verdicts.filter((verdict) => report.evidence[verdict.name]);
  findings.sort(worstFirst);
  const cards = findings.map((finding) => {
    const open = timelines.opener(finding);
    return drawFinding(report, finding, open && button("jump", () => {
      open();
      if (timelines.element) timelines.element.scrollIntoView();
    }, "Show on the timeline"));
  });
  const remarks = joined([report.error, report.reason, report.why, ...report.notes], "\n");
  holder.replaceChildren(make("article", "",
    make("h2", "", badge(report.status), report.name),
    make("p", "quiet", joined([report.path !== report.name && report.path, report.totals], "\n")),
    remarks && make("pre", "remarks", remarks),
    make("ul", "verdicts", ...report.verdicts.map(drawVerdict)),
    ...cards, timelines.element));
  (timelines.opener(findings[0]) ?? timelines.openFirst)();
}

/** @type {(reports: Judged[], open: (report: Judged) => void) => HTMLElement} */
function drawIndex(reports, open) {
  const items = reports.map((report, at) => {
    const place = report.path !== report.name && report.path.split("/").slice(-2).join("/");
    return button("", () => {
      choose(items, at);
      open(report);
    }, badge(report.status), make("span", "", report.name, make("small", "quiet", place)));
  });
  const filter = Object.assign(input("search", "Filter"), { placeholder: "Filter" });
  filter.oninput = () => items.forEach((item) => {
    item.hidden = !item.textContent.toLowerCase().includes(filter.value.toLowerCase());
  });
  choose(items, 0);
  const index = make("nav", "", filter);
  for (const item of items) index.append(item);
  return index;
}

/** @param {Page} page */
function drawPage({ command, summary, reports }) {
  reports.sort(worstFirst);
  const main = make("main", "", make("p", "quiet", "Nothing was found."));
  const index = reports.length > 1 && drawIndex(reports, (report) => drawReport(main, report));
  document.body.append(
    make("header", reports[0]?.status ?? "pass", make("h1", "", `proctor ${command}`),
      make("pre", "", summary.trimEnd())),
    make("div", "columns", index, main));
  if (reports.length) drawReport(main, reports[0]);
}

drawPage(JSON.parse(document.getElementById("data")?.textContent ?? ""));

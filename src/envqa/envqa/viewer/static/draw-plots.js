// Plots above one another, with one axis of time. It needs uplot.min.js. Times in the data are seconds after `origin`:
//   origin, start, end
//   zones: [[time, seconds east of UTC]], so that every reader sees the same hours; empty for a clock without a date
//   plots: [{title, unit, series: [{label, dashed, times, values, colour?}]}]; a null value breaks the line
//   bands: [{label, spells: [[start, end, state]]}], for flags and states
//   marks: [{number, grave, start, end}]

import { html } from "./dom.js";

const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200].concat(
  [1, 2, 7, 14, 28, 91, 364].map((days) => days * 86400),
);
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const FONT = "11px Inter, system-ui, sans-serif";
const [GUTTER, BAND, HEAD, FOOT, STRIP] = [46, 34, 18, 26, 58]; // pixels
const WARNINGS = new Set(["warn", "stale"]);
const QUIET = new Set([false, "ok"]);

export function drawPlots(holder, data) {
  const figures = [...data.plots.map((plot) => linesOf(plot, holder)), ...(data.bands.length ? [bandsOf(data.bands, holder)] : [])];
  const charts = [];
  holder.replaceChildren();
  for (const { caption, height, table, options, draw, valuesAt } of figures) {
    const [readout, figure] = [html("output"), html("figure", { class: "drawn-plot" }, caption)];
    holder.append(figure);
    const hooks = {
      drawAxes: [(chart) => inPixels(chart, (pen, box) => drawMarks(pen, box, data.marks, holder))], // under the lines
      draw: draw ? [(chart) => inPixels(chart, draw)] : [],
      setCursor: [(chart) => {
        const time = chart.posToVal(chart.cursor.left, "x");
        readout.textContent = chart.cursor.left < 0 ? "" : [timeLabel(data, time, 1), ...valuesAt(time)].join(" · ");
      }],
      setScale: [(chart, key) => {
        const { min, max } = chart.scales.x;
        const isApart = ({ scales }) => scales.x.min !== min || scales.x.max !== max;
        if (key === "x") for (const other of charts.filter(isApart)) other.setScale("x", { min, max });
      }],
    };
    const chart = new uPlot(
      {
        width: holder.clientWidth,
        height,
        padding: [HEAD, 12, 0, 0],
        legend: { show: false },
        cursor: { y: false, points: { show: false } },
        scales: { x: { time: false }, y: { range: options.range } },
        axes: [timeAxis(data, holder), { ...axisStyle(holder), size: GUTTER, space: 22, ...options.axis }],
        series: [{}, ...options.series],
        hooks,
      },
      uPlot.join([[[data.start, data.end]], ...table]), // the first table stretches the axis over the whole time
      figure,
    );
    figure.append(readout);
    charts.push(chart);
  }
  const fit = () => {
    for (const chart of charts) if (holder.clientWidth && chart.width !== holder.clientWidth) chart.setSize({ width: holder.clientWidth, height: chart.height });
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(holder);
}

/** One plot or its bands alone, as wide as its holder and with no axis of time, for under a timeline that has one. */
export function drawStrip(holder, data, { series, bands }) {
  const { table, options, draw } = series.length ? linesOf({ series }, holder) : bandsOf(bands, holder, bands[0].label ? BAND : 17);
  const [height, padding] = series.length ? [STRIP, 6] : [bands.length * (bands[0].label ? BAND : 17), 0];
  return new uPlot(
    {
      width: holder.clientWidth,
      height,
      padding: [padding, 0, padding, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false }, y: { range: options.range } },
      axes: [{ show: false }, { ...axisStyle(holder), size: GUTTER, space: 14, ...options.axis }],
      series: [{}, ...options.series],
      hooks: { draw: draw ? [(chart) => inPixels(chart, draw)] : [] },
    },
    uPlot.join([[[data.start, data.end]], ...table]),
    holder,
  );
}

function colourOf(holder, name, number = 0) {
  const probe = holder.appendChild(html("span", { class: `colour-${number}` }));
  const colour = getComputedStyle(probe).getPropertyValue(name);
  probe.remove();
  return colour;
}

function axisStyle(holder) {
  const ink = colourOf(holder, "--ink");
  return { font: FONT, stroke: ink, grid: { stroke: `${ink}26`, width: 1 }, ticks: { show: false }, gap: 4 };
}

const offsetAt = ({ zones }, time) => (zones.findLast(([since]) => since <= time) ?? zones[0] ?? [0, 0])[1];

function timeLabel(data, time, step) {
  if (!data.zones.length) return `${+(data.origin + time).toFixed(1)} s`;
  const date = new Date(Math.round((data.origin + time + offsetAt(data, time)) * 1000));
  const [day, clock] = [`${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`, date.toISOString().slice(11, step < 1 ? 21 : step < 60 ? 19 : 16)];
  if (step >= 86400 || clock === "00:00") return day;
  return data.end - data.start > 86400 ? `${day} ${clock}` : clock;
}

function timeAxis(data, holder) {
  return {
    ...axisStyle(holder),
    size: FOOT,
    space: data.end - data.start > 86400 ? 100 : 72,
    incrs: TICKS,
    splits: (chart, _, min, max, step) => {
      const ticks = [];
      const [from, to] = [min, max].map((time) => data.origin + time + offsetAt(data, time));
      for (let count = Math.ceil(from / step); count * step <= to; count++) {
        const local = count * step - data.origin;
        ticks.push(local - offsetAt(data, local - offsetAt(data, min)));
      }
      return ticks.filter((time) => chart.valToPos(time, "x") < chart.bbox.width / uPlot.pxRatio - 12); // or its label is cut
    },
    values: (chart, ticks, _, __, step) => ticks.map((time) => timeLabel(data, time, step)),
  };
}

function linesOf({ title, unit, series }, holder) {
  const colours = series.map(({ dashed, colour }) => colour ?? (dashed ? 1 : 0));
  const keys = series.map(({ label }, at) => html("span", {}, html("span", { class: `swatch colour-${colours[at]}` }), label));
  const valueAt = ({ times, values }, time) => (time <= times.at(-1) ? values[times.findLastIndex((each) => each <= time)] : null);
  return {
    caption: html("figcaption", {}, html("b", {}, unit ? `${title} (${unit})` : title), series[0].label !== title && keys),
    height: holder.clientWidth > 700 ? 160 : 125,
    table: series.map(({ times, values }) => [times, values]),
    options: {
      range: (_, min, max) => (min === null ? [0, 1] : uPlot.rangeNum(min, max, 0.1, true)),
      axis: { values: (_, ticks) => ticks.map((tick) => (Math.abs(tick) >= 1e5 ? tick.toExponential(1) : `${+tick.toPrecision(6)}`)) },
      series: series.map(({ dashed }, at) => ({
        stroke: colourOf(holder, "--colour", colours[at]),
        width: dashed ? 1.1 : 1.6,
        dash: dashed ? [4 * uPlot.pxRatio, 3 * uPlot.pxRatio] : undefined,
        points: { show: false },
        paths: uPlot.paths.stepped({ align: 1 }), // a slope would show a change before it came
      })),
    },
    valuesAt: (time) => series.map((each) => valueAt(each, time)).map((value) => (value == null ? "not recorded" : `${+value.toPrecision(4)} ${unit}`)),
  };
}

function bandsOf(bands, holder, pitch = BAND) {
  const [ink, alarm, caution] = ["--ink", "--grave", "--incident"].map((name) => colourOf(holder, name));
  const palette = [0, 1, 2, 3, 4, 5, 6].map((number) => colourOf(holder, "--colour", number));
  const draw = (pen, box) =>
    bands.forEach(({ label, spells }, row) => {
      const top = box.top + (row + 1) * pitch - 18 + (pitch < BAND);
      const states = [...new Set(spells.map(([, , state]) => state))].filter((state) => !QUIET.has(state));
      pen.fillStyle = ink;
      pen.fillText(label, box.left + 2, top - 4);
      // Quiet ones first, so that a moment's alarm is not painted over.
      for (const [start, end, state] of spells.toSorted((a, b) => QUIET.has(b[2]) - QUIET.has(a[2]))) {
        const [left, right] = [Math.max(box.x(start), box.left), Math.min(box.x(end), box.right)];
        if (right < left) continue;
        const isQuiet = QUIET.has(state);
        pen.fillStyle = isQuiet ? `${ink}30` : state === "error" ? alarm : WARNINGS.has(state) ? caution : palette[states.indexOf(state) % palette.length];
        pen.fillRect(left, top, Math.max(right - left, isQuiet ? 0 : 2), 15);
        pen.fillStyle = isQuiet ? ink : "#fff";
        if (pen.measureText(`${state}`).width + 8 < right - left) pen.fillText(`${state}`, left + 4, top + 11.5);
      }
    });
  return {
    caption: html("figcaption", {}, html("b", {}, "Flags and states")),
    height: bands.length * BAND + HEAD + FOOT,
    table: [[[], []]],
    options: { range: [0, 1], axis: { values: () => [], grid: { show: false } }, series: [{}] },
    draw,
    valuesAt: (time) => bands.map(({ spells }) => `${spells.findLast(([start, end]) => start <= time && time <= end)?.[2] ?? "not recorded"}`),
  };
}

/** uPlot's canvas counts the screen's pixels, and this the page's. */
function inPixels(chart, draw) {
  const [pen, ratio] = [chart.ctx, uPlot.pxRatio];
  const [left, top, width, height] = ["left", "top", "width", "height"].map((side) => chart.bbox[side] / ratio);
  pen.save();
  pen.scale(ratio, ratio);
  Object.assign(pen, { font: FONT, textAlign: "left", textBaseline: "alphabetic" });
  draw(pen, { left, top, height, right: left + width, x: (time) => left + chart.valToPos(time, "x") });
  pen.restore();
}

function drawMarks(pen, box, marks, holder) {
  const [alarm, caution, pinned] = [colourOf(holder, "--grave"), colourOf(holder, "--incident"), []];
  Object.assign(pen, { font: `bold ${FONT.replace("11", "10")}`, textAlign: "center" });
  for (const { number, grave, start, end } of marks.toSorted((a, b) => b.grave - a.grave)) {
    const [left, right, colour] = [Math.max(box.x(start), box.left), Math.min(box.x(end), box.right), grave ? alarm : caution];
    if (right < left) continue;
    pen.fillStyle = `${colour}1c`;
    pen.fillRect(left, box.top, right - left, box.height);
    pen.fillStyle = colour;
    if (box.x(start) >= box.left) pen.fillRect(left - 0.5, box.top - 3, 1, box.height + 3);
    const half = Math.max(7.5, pen.measureText(`${number}`).width / 2 + 3);
    const isFree = (x) => x + half <= box.right + 12 && pinned.every((other) => Math.abs(other - x) >= 2 * half - 0.1);
    const x = [left, left + 2 * half, left - 2 * half].find(isFree);
    if (x === undefined) continue;
    pinned.push(x);
    pen.beginPath();
    pen.roundRect(x - half, box.top - 17, 2 * half, 15, 7.5);
    pen.fill();
    pen.fillStyle = "#fff";
    pen.fillText(`${number}`, x, box.top - 6);
  }
}

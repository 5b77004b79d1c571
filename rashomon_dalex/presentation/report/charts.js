// Draws the profiles. Every statistic comes from Python; users' text is only ever set as text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#555555"];
const INK = "#1b1f24";
const GREY = "#8a939d";
const MANY_LEVELS = 10;
const LONGEST_TICK = 22;
const BAND_OPACITY = { band: 0.34, total: 0.16 };

const hasSeries = data.series.length > 1;
const hex = (share) => Math.round(255 * share).toString(16).padStart(2, "0");
const faded = (colour, opacity) => colour + hex(opacity);
// More series than the palette holds go round the colour wheel, so that no two share a colour.
const onWheel = (turn) => `#${[0, 1, 2].map((i) => hex(0.45 + 0.4 * Math.cos(2 * Math.PI * (turn - i / 3)))).join("")}`;
const colourOf = (series) => data.series.length > PALETTE.length ? onWheel(series / data.series.length) : PALETTE[series];
const pick = (values, curve) => curve.rows.map((row) => values[row]);

function element(tag, parent, text = "") {
  const made = parent.appendChild(document.createElement(tag));
  made.textContent = text;
  return made;
}

// plotly reads a little HTML in its labels. Long names lose their middle, as they often differ last.
function plotlyText(text, longest) {
  const letters = [...text];
  const half = longest / 2;
  const ends = [...letters.slice(0, half), "…", ...letters.slice(1 - half)];
  const shown = letters.length > longest ? ends.join("") : text;
  return shown.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// What the controls ask for, and the range of its values.
function currentView() {
  const index = Number(byId("epsilon").value);
  const step = data.steps[index];
  const source = data.sources[step.source];
  const { total } = data;
  const showsAll = byId("members").checked;
  const members = step.size > 1 ? source.members.slice(0, showsAll ? step.size : 1) : [];
  const bands = total ? [step, total] : [step];
  const values = [...members, ...bands.flatMap((band) => [band.estimate, band.lower, band.upper])]
    .flat().filter((value) => value !== null);
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return { index, step, curves: source.curves, total, members, low, high };
}

// Numbers with four digits of the drawn range, so that close values stay apart.
function numberText(value) {
  const span = view.high - view.low || Math.abs(value) || 1;
  return value.toFixed(Math.min(20, Math.max(0, 3 - Math.floor(Math.log10(span)))));
}

// Levels stand at whole numbers. Their series stand side by side, with the members left of the mean.
function placed(curve, levels, side = 0) {
  if (!levels) return curve.x;
  const room = 0.8 / data.series.length;
  const shift = (curve.series + 0.5 + side) * room - 0.4;
  return curve.x.map((level) => levels.indexOf(level) + shift);
}

function bandTrace(band, kind, curve, levels) {
  const colour = faded(colourOf(curve.series), BAND_OPACITY[kind] * (levels ? 1.6 : 1));
  const common = { mode: "lines", meta: { kind } };
  if (levels) {
    const known = (values) => values.filter((_, i) => band.lower[curve.rows[i]] !== null);
    const [x, lower, upper] = [placed(curve, levels), pick(band.lower, curve), pick(band.upper, curve)].map(known);
    return {
      ...common,
      x: x.flatMap((at) => [at, at, null]),
      y: lower.flatMap((end, i) => [end, upper[i], null]),
      line: { color: colour, width: hasSeries ? 9 : 14 },
    };
  }
  // Each stretch has its own outline, so that no band crosses values where it is unknown.
  const stretches = [[]];
  curve.rows.forEach((row, i) => band.lower[row] === null ? stretches.push([]) : stretches.at(-1).push(i));
  const around = (there, back) => stretches.filter((own) => own.length)
    .flatMap((own) => [null, ...own.map((i) => there[i]), ...own.map((i) => back[i]).reverse()]).slice(1);
  const outline = { x: around(curve.x, curve.x), y: around(pick(band.upper, curve), pick(band.lower, curve)) };
  return { ...common, ...outline, fill: "toself", fillcolor: colour, line: { width: 0 } };
}

function curveTrace(values, curve, levels, look, meta) {
  return {
    x: placed(curve, levels, look.side),
    y: pick(values, curve),
    mode: levels || curve.x.length === 1 ? "markers" : "lines",
    line: { color: look.colour, width: look.width, dash: look.dash },
    marker: { color: look.colour, size: look.size, symbol: look.symbol },
    uid: `${meta.kind}${meta.model ?? ""}s${curve.series}`,
    meta: { ...meta, series: curve.series, rows: curve.rows, texts: curve.texts },
  };
}

function memberTrace(values, model, curve, levels) {
  const own = colourOf(curve.series);
  const look = model === 0
    ? { colour: hasSeries ? own : INK, width: 1.4, dash: "5px,3px", size: 7, symbol: "diamond-open" }
    : { colour: faded(hasSeries ? own : GREY, 0.5), width: 0.9, size: 4.5 };
  return curveTrace(values, curve, levels, { ...look, side: -0.25 }, { kind: "member", model });
}

function panelTraces(curves, totals, levels, rug) {
  const { step, total, members } = view;
  const mean = (curve) => ({ colour: colourOf(curve.series), width: 2.6, size: 8 });
  const dotted = (curve) => ({ ...mean(curve), dash: "2px,3px", symbol: "x", side: 0.25 });
  const memberTraces = (curve) => members.map((v, i) => memberTrace(v, i, curve, levels)).reverse();
  return [
    ...(total?.band ? totals.map((curve) => bandTrace(total, "total", curve, levels)) : []),
    ...(step.band ? curves.map((curve) => bandTrace(step, "band", curve, levels)) : []),
    ...curves.flatMap(memberTraces),
    ...(total?.corrected ? totals : []).map((curve) =>
      curveTrace(total.estimate, curve, levels, dotted(curve), { kind: "corrected" })),
    ...curves.map((curve) => curveTrace(step.estimate, curve, levels, mean(curve), { kind: "mean" })),
    {
      x: rug, y: rug.map(() => 0), yaxis: "y2", mode: "markers", meta: { kind: "rug" },
      marker: { symbol: "line-ns-open", size: 7, color: faded(INK, 0.25), line: { width: 1 } },
    },
  ];
}

function draw(index) {
  const panel = data.panels[index];
  const here = (curves) => curves.filter((curve) => curve.panel === index);
  const [curves, totals] = [here(view.curves), here(view.total?.curves ?? [])];
  const levels = panel.kind === "categorical" && [...new Set([...curves, ...totals].flatMap((c) => c.x))];
  const margin = 0.05 * (view.high - view.low);
  const axis = { showline: true, linecolor: GREY, ticks: "outside", zeroline: false, automargin: true };
  const xaxis = { ...axis, showgrid: false, type: panel.kind === "date" ? "date" : "linear" };
  const yaxis = { ...axis, gridcolor: "#eef0f3", exponentformat: "power" };
  yaxis.title = { text: plotlyText(data.response, 34), standoff: 6 };
  if (byId("shared").checked && margin > 0) yaxis.range = [view.low - margin, view.high + margin];
  if (levels) {
    xaxis.tickvals = levels.map((_, i) => i);
    xaxis.ticktext = levels.map((level) => plotlyText(level, LONGEST_TICK));
    xaxis.range = [-0.5, levels.length - 0.5];
    xaxis.autotickangles = [0, -40, -90];
    xaxis.ticklabeloverflow = "allow"; // or plotly drops long levels without a sign
  } else xaxis.exponentformat = "power";
  const layout = {
    xaxis, yaxis, showlegend: false, hovermode: false,
    // A finger must scroll the page. A zoom outlasts a change of ε, but not of the scale.
    dragmode: matchMedia("(any-pointer: coarse)").matches ? false : "zoom",
    uirevision: String(byId("shared").checked),
    yaxis2: { overlaying: "y", range: [-0.02, 1], visible: false, fixedrange: true },
    margin: { l: 56, r: 12, t: 6, b: 30 },
    font: { family: "system-ui, sans-serif", size: 12, color: INK },
  };
  const config = { displayModeBar: false, responsive: true, showTips: false };
  Plotly.react(charts[index], panelTraces(curves, totals, levels, panel.rug), layout, config);
}

// Printing lays the page out without running any script, so a chart must scale as a picture does.
function makeScalable(chart) {
  const { width, height } = chart._fullLayout;
  chart.style.setProperty("--shape", `${width} / ${height}`);
  for (const layer of chart.querySelectorAll(".main-svg")) layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
}

// Each entry has its text, its colour, and either the dash of a line or the height of an area.
function legendEntries() {
  const { step, total, members } = view;
  const colour = hasSeries ? INK : colourOf(0);
  const diamond = data.panels.some((panel) => panel.kind === "categorical") ? " (◇ at levels)" : "";
  return [
    { text: step.name, colour, dash: "solid", width: 3 },
    { text: total?.corrected, colour, dash: "dotted", width: 3 },
    { text: total && `${total.band}: quote this one`, colour: faded(colour, BAND_OPACITY.total), width: 13 },
    { text: step.band, colour: faded(colour, BAND_OPACITY.band), width: 13 },
    { text: members.length > 0 && data.best + diamond, colour: INK, dash: "dashed", width: 2 },
    { text: members.length > 1 && "Other models", colour: GREY, dash: "solid", width: 1 },
    ...data.series.map((name, i) => ({ text: name && `${data.seriesTitle} = ${name}`, colour: colourOf(i), width: 8 })),
  ].filter(({ text }) => text);
}

// Draws the profiles. Every statistic comes from Python; users' text is only ever set as text.
"use strict";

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
  const total = index === data.own ? data.total : null;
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
  const common = { mode: "lines", hoverinfo: "skip", meta: { kind } };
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
    hoverinfo: "none",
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
      x: rug, y: rug.map(() => 0), yaxis: "y2", mode: "markers", hoverinfo: "skip", meta: { kind: "rug" },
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
    xaxis, yaxis, showlegend: false, hovermode: "closest", hoverdistance: 40,
    yaxis2: { overlaying: "y", range: [-0.02, 1], visible: false, fixedrange: true },
    margin: { l: 56, r: 12, t: 6, b: 30 },
    font: { family: "system-ui, sans-serif", size: 12, color: INK },
  };
  const config = { displayModeBar: false, responsive: true, showTips: false };
  const isNew = !charts[index].data;
  Plotly.react(charts[index], panelTraces(curves, totals, levels, panel.rug), layout, config);
  if (isNew) {
    charts[index].on("plotly_hover", (hover) => showTooltip(panel, hover));
    charts[index].on("plotly_unhover", hideTooltip);
  }
}

function bandLine(band, row) {
  return band?.band && band.lower[row] !== null && `${numberText(band.lower[row])} to ${numberText(band.upper[row])}: ${band.band}`;
}

function showTooltip(panel, { points: [point], event }) {
  const { kind, model, series, rows, texts } = point.data.meta;
  const member = data.models[kind === "mean" && view.step.size === 1 ? 0 : model];
  const name = kind === "corrected" ? view.total.corrected : view.step.name;
  const text = texts[point.pointIndex];
  const twin = view.total?.curves.find((c) => data.panels[c.panel] === panel && c.series === series);
  const hasTotal = twin?.texts[point.pointIndex] === text && kind === (view.total.corrected ? "corrected" : "mean");
  const tooltip = byId("tooltip");
  tooltip.textContent = [
    member ? member.label : name,
    member && `${member.family}, selection score ${data.metric} ${Number(member.score.toPrecision(4))}`,
    `${panel.title} = ${text}`,
    data.series[series] && `${data.seriesTitle} = ${data.series[series]}`,
    `${data.response}: ${numberText(point.y)}`,
    kind === "mean" && bandLine(view.step, rows[point.pointIndex]),
    hasTotal && bandLine(view.total, twin.rows[point.pointIndex]),
  ].filter(Boolean).join("\n");
  tooltip.hidden = false;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 4)}px`;
  // The same model stands out in every panel.
  const traces = `[class*="tracemember${model}s"]`;
  highlight.textContent = kind !== "member" ? "" : `${traces} .js-line, ${traces} .point
    { stroke: ${INK} !important; stroke-opacity: 1 !important; stroke-width: 2.4px !important; }`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
  highlight.textContent = "";
}

function showLegend() {
  const { step, total, members } = view;
  const colour = hasSeries ? INK : colourOf(0);
  const area = (kind) => `height: .8rem; background: ${faded(colour, BAND_OPACITY[kind])}`;
  const diamond = data.panels.some((panel) => panel.kind === "categorical") ? " (◇ at levels)" : "";
  const entries = [
    [step.name, `border-top: 3px solid ${colour}`],
    [total?.corrected, `border-top: 3px dotted ${colour}`],
    [total && `${total.band}: quote this one`, area("total")],
    [step.band, area("band")],
    [members.length > 0 && data.best + diamond, `border-top: 2px dashed ${INK}`],
    [members.length > 1 && "Other members", `border-top: 1px solid ${GREY}`],
    ...data.series.map((name, i) => [name && `${data.seriesTitle} = ${name}`, `height: .5rem; background: ${colourOf(i)}`]),
  ];
  byId("legend").replaceChildren();
  for (const [text, style] of entries.filter(([text]) => text)) {
    const item = element("li", byId("legend"));
    element("i", item).style.cssText = style;
    item.append(text);
  }
}

function showSet() {
  const { index, step } = view;
  const text = `ε = ${step.epsilon}: ${step.size} of ${data.models.length} models`;
  byId("no-total").hidden = !data.total || index === data.own;
  byId("chosen").textContent = text;
  byId("epsilon").setAttribute("aria-valuetext", text);
  byId("reset").disabled = index === data.own;
  for (const part of document.querySelectorAll("[data-step]")) part.hidden = Number(part.dataset.step) !== index;
  [...byId("leaderboard").tBodies[0].rows].forEach((row, rank) => {
    row.classList.toggle("outside", rank >= step.size);
    row.lastElementChild.textContent = rank < step.size ? "yes" : "no";
  });
}

// One panel at a time, those nearest the screen first, so that the control stays quick.
function drawNext() {
  const distance = (index) => Math.abs(charts[index].getBoundingClientRect().top - innerHeight / 3);
  waiting.sort((a, b) => distance(b) - distance(a));
  if (waiting.length) draw(waiting.pop());
  byId("panels").setAttribute("aria-busy", waiting.length > 0);
  if (waiting.length) timer = setTimeout(drawNext);
}

function update() {
  view = currentView();
  hideTooltip();
  showSet();
  showLegend();
  waiting = charts.map((_, index) => index);
  clearTimeout(timer);
  drawNext();
}

let view, waiting, timer;
const highlight = element("style", document.head);
const charts = data.panels.map((panel, index) => {
  const figure = element("figure", byId("panels"));
  const curves = data.sources.at(-1).curves.filter((curve) => curve.panel === index);
  const isCrowded = curves.reduce((count, curve) => count + curve.x.length, 0) > MANY_LEVELS * (hasSeries ? 1.5 : 1);
  figure.classList.toggle("wide", panel.kind === "categorical" && isCrowded);
  element("figcaption", figure, panel.title);
  const chart = element("div", figure);
  chart.className = "chart";
  return chart;
});
for (const id of ["epsilon", "members", "shared"]) byId(id).addEventListener("input", update);
byId("reset").addEventListener("click", () => {
  byId("epsilon").value = data.own;
  update();
});
addEventListener("beforeprint", () => waiting.splice(0).forEach(draw));
update();

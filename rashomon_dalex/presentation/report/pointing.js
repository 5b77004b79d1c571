// Reads a chart by mouse, finger or keyboard. A spot is a curve and the number of a grid value.

const REACH = 30; // pixels
const readable = (chart) => chart.data.filter(({ meta }) => meta.rows).reverse(); // the mean first

function pixelsOf(chart, trace, i) {
  const { xaxis, yaxis } = chart._fullLayout;
  return trace.y[i] === null ? [NaN, NaN] : [xaxis._offset + xaxis.d2p(trace.x[i]), yaxis._offset + yaxis.d2p(trace.y[i])];
}

// The curve that passes nearest, wherever between its grid values that is, and its nearest value.
function nearestSpot(chart, x, y) {
  let nearest = { distance: REACH };
  for (const trace of readable(chart)) {
    trace.x.forEach((_, i) => {
      const [x0, y0] = pixelsOf(chart, trace, i);
      const next = trace.mode === "lines" && i + 1 < trace.x.length && trace.y[i + 1] !== null ? i + 1 : i;
      const [x1, y1] = pixelsOf(chart, trace, next);
      const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2) || 0;
      const share = Math.min(1, Math.max(0, along));
      const distance = Math.hypot(x0 + share * (x1 - x0) - x, y0 + share * (y1 - y0) - y);
      if (distance < nearest.distance) nearest = { distance, trace, i: share < 0.5 ? i : next };
    });
  }
  return nearest.trace && nearest;
}

function bandLine(band, row) {
  return band?.band && (band.lower[row] ?? null) !== null && `${numberText(band.lower[row])} to ${numberText(band.upper[row])}: ${band.band}`;
}

function readingOf(index, { trace, i }) {
  const { kind, model, series, texts } = trace.meta;
  const member = data.models[kind === "mean" && view.step.size === 1 ? 0 : model];
  const rowIn = (curves) => {
    const curve = curves?.find((one) => one.panel === index && one.series === series);
    // Two grid values may round to the same text.
    return curve?.rows[curve.texts[i] === texts[i] ? i : curve.texts.indexOf(texts[i])];
  };
  return [
    member ? member.label : kind === "corrected" ? view.total.corrected : view.step.name,
    member && `${member.family}, ${data.metric} ${Number(member.score.toPrecision(4))}`,
    `${data.panels[index].title} = ${texts[i]}`,
    data.series[series] && `${data.seriesTitle} = ${data.series[series]}`,
    `${data.response}: ${trace.y[i] === null ? "no estimate" : numberText(trace.y[i])}`,
    bandLine(view.total, rowIn(view.total?.curves)),
    bandLine(view.step, rowIn(view.curves)),
  ].filter(Boolean).join("\n");
}

// The reading stands outside the chart, so that it hides no curve.
function showSpot(index, found) {
  hideSpot();
  if (!found) return;
  spot = { ...found, index };
  const [chart, tooltip, marker] = [charts[index], byId("tooltip"), byId("marker")];
  const [box, [x, y]] = [chart.getBoundingClientRect(), pixelsOf(chart, found.trace, found.i)];
  tooltip.textContent = readingOf(index, found);
  tooltip.hidden = false;
  const fitsBelow = box.bottom + tooltip.offsetHeight <= innerHeight;
  const left = Math.min(box.left + x - tooltip.offsetWidth / 2, document.documentElement.clientWidth - tooltip.offsetWidth);
  tooltip.style.left = `${scrollX + Math.max(0, left)}px`;
  tooltip.style.top = `${scrollY + (fitsBelow ? box.bottom : box.top - tooltip.offsetHeight)}px`;
  marker.hidden = !(x >= 0 && x <= box.width && y >= 0 && y <= box.height);
  marker.style.cssText = `left: ${scrollX + box.left + x}px; top: ${scrollY + box.top + y}px`;
  // The same model stands out in every panel.
  const { kind, model } = found.trace.meta;
  const own = `[class*="tracemember${model}s"]`;
  highlight.textContent = kind !== "member" ? "" : `${own} .js-line, ${own} .point
    { stroke: ${INK} !important; stroke-opacity: 1 !important; stroke-width: 2.4px !important; }
    [class*="tracemember"]:not(${own}) { opacity: .35 !important; }`;
}

function hideSpot() {
  spot = null;
  byId("tooltip").hidden = byId("marker").hidden = true;
  highlight.textContent = "";
}

// Left and right move along a curve, and up and down to another curve.
function moveSpot(index, event) {
  if (event.key === "Escape") return hideSpot();
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  if (!move) return;
  event.preventDefault();
  const curves = readable(charts[index]);
  if (spot?.index !== index) return showSpot(index, { trace: curves[0], i: 0 });
  const trace = curves.at((curves.indexOf(spot.trace) + move[0]) % curves.length);
  showSpot(index, { trace, i: Math.max(0, Math.min(spot.i + move[1], trace.x.length - 1)) });
}

function makeReadable(chart, index) {
  const point = (event) => {
    const box = chart.getBoundingClientRect();
    if (chart.data) showSpot(index, nearestSpot(chart, event.clientX - box.left, event.clientY - box.top));
  };
  chart.tabIndex = 0;
  chart.setAttribute("role", "application");
  chart.setAttribute("aria-label", `Profile of ${data.panels[index].title}. The arrow keys read its values.`);
  chart.addEventListener("pointermove", (event) => event.pointerType === "mouse" && point(event));
  chart.addEventListener("pointerup", point);
  chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hideSpot());
  chart.addEventListener("keydown", (event) => moveSpot(index, event));
  chart.addEventListener("blur", () => spot?.index === index && hideSpot());
}

let spot;
const highlight = element("style", document.head);

// The page's controls, and what they change.

function showLegend() {
  byId("legend").replaceChildren();
  for (const { text, colour, dash, width } of legendEntries()) {
    const item = element("li", byId("legend"));
    element("i", item).style.borderTop = `${width}px ${dash ?? "solid"} ${colour}`;
    item.append(text);
  }
}

function showSet() {
  const { index, step } = view;
  const text = `ε = ${step.epsilon}: ${step.size} of ${data.models.length} models`;
  byId("other-set").hidden = index === data.own;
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
  hideSpot();
  showSet();
  showLegend();
  waiting = charts.map((_, index) => index);
  clearTimeout(timer);
  drawNext();
}

let view, waiting, timer;
const charts = data.panels.map((panel, index) => {
  const figure = element("figure", byId("panels"));
  const curves = data.sources.at(-1).curves.filter((curve) => curve.panel === index);
  const isCrowded = curves.reduce((count, curve) => count + curve.x.length, 0) > MANY_LEVELS * (hasSeries ? 1.5 : 1);
  figure.classList.toggle("wide", panel.kind === "categorical" && isCrowded);
  const heading = element("div", figure);
  heading.className = "heading";
  element("h3", heading, panel.title);
  for (const [text, act] of [["Image", downloadImage], ["CSV", downloadNumbers]]) {
    const button = element("button", heading, text);
    button.setAttribute("aria-label", `Download ${panel.title} as ${text}`);
    button.addEventListener("click", () => act(index));
  }
  const chart = element("div", figure);
  chart.className = "chart";
  makeReadable(chart, index);
  return chart;
});
for (const id of ["epsilon", "members", "shared"]) byId(id).addEventListener("input", update);
byId("reset").addEventListener("click", () => {
  byId("epsilon").value = data.own;
  update();
});
addEventListener("beforeprint", () => {
  waiting.splice(0).forEach(draw);
  charts.forEach(makeScalable);
});
addEventListener("afterprint", () => {
  for (const layer of document.querySelectorAll(".main-svg")) layer.removeAttribute("viewBox");
});
const overflowing = new ResizeObserver((changes) => {
  for (const { target } of changes) target.classList.toggle("has-more", target.scrollWidth > target.clientWidth + 1);
});
for (const table of document.querySelectorAll(".scrolls")) overflowing.observe(table);
update();

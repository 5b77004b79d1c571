// A chart as it stands, as an image with its title and legend, or as numbers.

const DASHES = { solid: "solid", dotted: "dot", dashed: "dash" };
const IMAGE = { format: "png", width: 760, height: 560, scale: 2.5 };

function download(name, url) {
  Object.assign(document.createElement("a"), { download: name, href: url }).click();
}

async function downloadImage(index) {
  const { data: traces, layout } = charts[index];
  const keys = legendEntries().map(({ text, colour, dash, width }) => ({
    x: [null], y: [null], mode: "lines", name: plotlyText(text, 110), line: { color: colour, dash: DASHES[dash], width },
  }));
  const title = plotlyText(data.panels[index].title, 80);
  const figure = {
    data: [...traces.map((trace) => ({ ...trace, showlegend: false })), ...keys],
    layout: {
      ...structuredClone(layout),
      title: { text: `Profile of ${title} (ε = ${view.step.epsilon})` },
      showlegend: true,
      legend: { x: 0, y: 0, yref: "container", yanchor: "bottom" },
      margin: { ...layout.margin, t: 44 },
    },
  };
  figure.layout.xaxis.title = { text: title };
  download(`profile-${index + 1}.png`, await Plotly.toImage(figure, IMAGE));
}

// Text that a spreadsheet would run gets an apostrophe first.
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}

function downloadNumbers(index) {
  const { step, total } = view;
  const lines = [["variable", "value", "group", "estimate", "conf_low", "conf_high", "members_low", "members_high"]];
  for (const curve of view.curves.filter(({ panel }) => panel === index)) {
    const twin = total?.curves.find(({ panel, series }) => panel === index && series === curve.series);
    curve.rows.forEach((row, i) => {
      const other = twin?.rows[twin.x.indexOf(curve.x[i])];
      const estimate = total?.corrected ? total.estimate[other] : step.estimate[row];
      const place = [data.panels[index].title, curve.x[i], data.series[curve.series]];
      lines.push([...place, estimate, total?.lower[other], total?.upper[other], step.lower[row], step.upper[row]]);
    });
  }
  const text = lines.map((line) => line.map(cell).join(",")).join("\n");
  download(`profile-${index + 1}.csv`, `data:text/csv;charset=utf-8,${encodeURIComponent(text)}%0A`);
}

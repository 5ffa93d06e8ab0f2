// Gives every chart buttons that save it on white, with type that is legible at a journal's width:
// 7 points or more in one column (85 mm), or in two (175 mm) if it has long labels or many parts.
function addSaveButtons() {
  const [ONE_COLUMN, TWO_COLUMNS, FONT, INK] = [470, 960, 14, "#1F2933"];

  function forPrint(chart) {
    const layout = JSON.parse(JSON.stringify(chart.layout));
    const labels = [...(layout.yaxis?.ticktext ?? []), ...(layout.annotations ?? []).map((a) => a.text)];
    const isLarge = chart.data.some((trace) => trace.type === "heatmap" || trace.text && /text/.test(trace.mode));
    const wide = isLarge || layout.xaxis2 || labels.some((label) => String(label).length > 24);
    const axis = { gridcolor: "#E5E5E5", zerolinecolor: "#BBBBBB", automargin: true };
    Object.assign(layout, {
      template: { layout: { xaxis: axis, yaxis: axis, font: { color: INK } } },
      paper_bgcolor: "white",
      plot_bgcolor: "white",
      font: { family: "Arial, Helvetica, sans-serif", size: FONT, color: INK },
    });
    if (chart.data.filter((trace) => trace.name).length > 1) layout.showlegend = true;
    const enlarge = (part) => {
      for (const [key, value] of Object.entries(part)) {
        if (!value || typeof value !== "object" || ArrayBuffer.isView(value) || key === "template") continue;
        if (/font$/.test(key) && value.size) value.size = FONT;
        else if (!Array.isArray(value) || typeof value[0] === "object") enlarge(value);
      }
    };
    const data = chart.data.map((trace) => ({ ...trace, type: trace.type === "scattergl" ? "scatter" : trace.type, textfont: { ...trace.textfont, size: FONT } }));
    enlarge(layout);
    return [{ data, layout }, wide ? TWO_COLUMNS : ONE_COLUMN, Math.round((layout.height ?? 400) * (wide ? 1.25 : 1.1))];
  }

  async function save(chart, format) {
    const [figure, width, height] = forPrint(chart);
    const link = document.createElement("a");
    link.href = await window.Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 4 : 1 });
    link.download = `chart.${format}`;
    link.click();
  }

  function equip() {
    for (const chart of document.querySelectorAll(".js-plotly-plot")) {
      const bar = chart.querySelector(".modebar");
      if (!bar || bar.querySelector(".rfviz-save")) continue;
      const group = Object.assign(document.createElement("div"), { className: "modebar-group rfviz-save" });
      for (const format of ["png", "svg"]) {
        const button = Object.assign(document.createElement("button"), { className: "modebar-btn", textContent: format.toUpperCase() });
        button.dataset.title = `Save as ${format.toUpperCase()}, on white`;
        button.style.cssText = "font: 600 11px sans-serif; color: #808495; width: auto; vertical-align: top";
        button.onclick = () => save(chart, format);
        group.append(button);
      }
      bar.prepend(group);
    }
  }

  if (window.rfvizSaves) return;
  window.rfvizSaves = true;
  for (const event of ["pointerover", "focusin"]) document.addEventListener(event, equip);
}

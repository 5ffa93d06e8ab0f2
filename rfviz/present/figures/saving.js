// Gives every chart buttons that save it on white, with type that is legible at a journal's width:
// 7 points or more in one column (85 mm), or in two (175 mm) if it has long labels or many parts.
function addSaveButtons() {
  const [ONE_COLUMN, TWO_COLUMNS, FONT, INK] = [470, 960, 14, "#1F2933"];
  const LETTER = 0.55 * FONT;

  function enlarge(part) {
    for (const [key, value] of Object.entries(part)) {
      if (!value || typeof value !== "object" || ArrayBuffer.isView(value) || key === "template") continue;
      if (/font$/.test(key) && value.size) value.size = FONT;
      else if (!Array.isArray(value) || typeof value[0] === "object") enlarge(value);
    }
  }

  function wrapTitle(axis, pixels) {
    const line = new RegExp(`(.{1,${Math.floor(pixels / LETTER)}})(?: |$)`, "g");
    if (axis?.title?.text) axis.title.text = axis.title.text.replace(line, "$1<br>").replace(/<br>$/, "");
  }

  function forPrint(chart) {
    const layout = JSON.parse(JSON.stringify(chart.layout));
    const labels = [...(layout.yaxis?.ticktext ?? []), ...(layout.annotations ?? []).map((a) => a.text)];
    const isLarge = chart.data.some((trace) => /heatmap|sankey|3d/.test(trace.type) || trace.text && /text/.test(trace.mode));
    const wide = isLarge || layout.xaxis2 || labels.some((label) => String(label).length > 24);
    const width = wide ? TWO_COLUMNS : ONE_COLUMN;
    let height = Math.round((layout.height ?? 400) * (wide ? 1.25 : 1.1));
    const axis = { gridcolor: "#E5E5E5", zerolinecolor: "#BBBBBB", automargin: true };
    Object.assign(layout, {
      template: { layout: { xaxis: axis, yaxis: axis, font: { color: INK } } },
      paper_bgcolor: "white",
      plot_bgcolor: "white",
      font: { family: "Arial, Helvetica, sans-serif", size: FONT, color: INK },
    });
    enlarge(layout);
    wrapTitle(layout.xaxis, 0.6 * width);
    wrapTitle(layout.yaxis, height - 110);
    // The layout need not have the camera as it was last turned.
    const scene = chart._fullLayout.scene?._scene;
    if (scene) layout.scene.camera = scene.getCamera();

    // A page may name the traces beside the chart. A legend that is too tall would scroll.
    const named = chart.data.filter((trace) => trace.name && trace.showlegend !== false);
    if (named.length > 1 && !layout.annotations?.length && !layout.scene?.annotations) layout.showlegend = true;
    if (layout.showlegend !== false && layout.legend?.orientation === "h" && named.length > 1) {
      const entry = 50 + LETTER * Math.max(...named.map((trace) => trace.name.length));
      height += 24 * Math.ceil(named.length / Math.max(1, Math.floor((width - 60) / entry)));
    }
    layout.legend = { ...layout.legend, maxheight: 1 };
    const data = chart.data.map((trace) => ({ ...trace, type: trace.type === "scattergl" ? "scatter" : trace.type, textfont: { ...trace.textfont, size: FONT } }));
    return [{ data, layout }, width, height];
  }

  async function save(chart, format) {
    const [figure, width, height] = forPrint(chart);
    const link = document.createElement("a");
    link.href = await window.Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 4 : 1 });
    link.download = `${chart.layout.meta ?? "chart"}.${format}`;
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

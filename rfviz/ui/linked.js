// A Plotly chart that stays in place when its figure changes, shows which rows are selected, and
// reports clicks and outlines. The figure and the selection arrive apart, so that neither is sent
// again when only the other changes. A trace takes part by giving each dot's row in `rows`.
const chart = (window.rfvizLinked ??= {}); // a page has one
const FEW = 12; // selected rows, which are then enlarged

function marked(trace, picked) {
  if (!trace.rows) return trace;
  const positions = picked.size ? trace.rows.flatMap((row, i) => (picked.has(row) ? i : [])) : null;
  if (trace.type === "scatter3d") {
    // Plotly cannot fade single dots in 3-D.
    const size = trace.rows.map((row) => (picked.has(row) ? 12 : 4));
    return positions ? { ...trace, marker: { ...trace.marker, size, line: { width: 0 } } } : trace;
  }
  const selected = { marker: { opacity: 1, ...(picked.size <= FEW && { size: 14 }) } };
  return { unselected: { marker: { opacity: 0.2, color: "#8C8C8C" } }, ...trace, selected, selectedpoints: positions };
}

function listen() {
  const { element } = chart;
  const click = (row, event) => row >= 0 && chart.report({ row, adds: event.shiftKey });
  element.on("plotly_click", ({ points: [point], event }) => {
    // In 3-D, Plotly repeats a click at every redraw, and gives no event.
    if (event) click(point.data.rows?.[point.pointNumber] ?? point.data.meta?.[point.pointNumber[0]], event);
  });
  element.on("plotly_clickannotation", ({ annotation, event }) => {
    chart.report({ name_of: Number(annotation.name), adds: event.shiftKey });
  });
  element.on("plotly_selected", (event) => {
    if (event?.selections?.length) chart.report({ rows: event.points.map((p) => p.data.rows[p.pointNumber]) });
  });
  element.on("plotly_doubleclick", () => chart.report({ rows: [] }));
  new ResizeObserver(() => element.clientWidth && element.clientWidth !== element.layout.width && draw()).observe(element);
}

async function draw() {
  while (!window.Plotly) await new Promise((wake) => setTimeout(wake, 30));
  const { element, figure, config } = chart;
  if (!element?.isConnected) return;
  const picked = new Set(chart.picked);
  const layout = { ...structuredClone(figure.layout), width: element.clientWidth };
  layout.selectionrevision = performance.now(); // which drops the outline that was drawn
  layout.font.color = getComputedStyle(element).color;
  await Plotly.react(element, figure.data.map((trace) => marked(trace, picked)), layout, config);
  if (!element.listens) listen();
  element.listens = true;
  element.dataset.picked = picked.size;
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (data.figure) {
    const element = parentElement.querySelector(".linked");
    if (element === chart.element && data.figure === chart.json) return;
    if (chart.element && element !== chart.element) window.Plotly?.purge(chart.element); // or its WebGL stays
    const figure = JSON.parse(data.figure);
    // Plotly would draw every dot at twice the screen's resolution.
    const config = { ...data.config, plotGlPixelRatio: window.devicePixelRatio };
    element.style.height = `${figure.layout.height}px`;
    Object.assign(chart, { element, figure, config, json: data.figure });
  } else {
    chart.report = (event) => setTriggerValue("event", event);
    if (String(chart.picked) === String(data.picked)) return;
    chart.picked = data.picked;
  }
  clearTimeout(chart.timer); // both may arrive at once
  chart.timer = setTimeout(draw);
}

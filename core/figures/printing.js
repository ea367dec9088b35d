// Lays a Plotly figure out for paper, and turns an SVG into pixels or into a page. See printing.py.

const GAP = 6; // pixels between the legend and the plot, and around the figure
const MOST_PASSES = 4;

// The box around some elements, in pixels from the figure's top left corner.
function boxOf(plot, selector) {
  const origin = plot.querySelector(".main-svg").getBoundingClientRect();
  const boxes = [...plot.querySelectorAll(selector)]
    .map((element) => element.getBoundingClientRect())
    .filter((box) => box.width > 0);
  return {
    left: Math.min(...boxes.map((box) => box.left)) - origin.left,
    right: Math.max(...boxes.map((box) => box.right)) - origin.left,
    top: Math.min(...boxes.map((box) => box.top)) - origin.top,
    bottom: Math.max(...boxes.map((box) => box.bottom)) - origin.top,
  };
}

// How far the words of a figure reach beyond each of its edges.
function overflow(plot) {
  const words = boxOf(plot, "text");
  const { width, height } = plot.layout;
  return {
    l: Math.max(0, Math.ceil(-words.left)),
    r: Math.max(0, Math.ceil(words.right - width)),
    t: Math.max(0, Math.ceil(-words.top)),
    b: Math.max(0, Math.ceil(words.bottom - height)),
  };
}

async function widenMargins(plot) {
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const sides = Object.entries(overflow(plot)).filter(([, excess]) => excess > 0);
    if (sides.length === 0) return;
    const margins = plot._fullLayout._size;
    const wider = sides.map(([side, excess]) => [`margin.${side}`, margins[side] + excess + GAP]);
    await Plotly.relayout(plot, Object.fromEntries(wider));
  }
}

// The figure as SVG text, `widthMm` wide, with all of its words inside it.
async function chartSvg(figure, widthMm) {
  const plot = document.body.appendChild(document.createElement("div"));
  try {
    await Plotly.newPlot(plot, figure.data, figure.layout, { staticPlot: true });
    await widenMargins(plot);
    const { width, height } = plot.layout;
    const source = Plotly.Snapshot.toSVG(plot, "svg");
    const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.setAttribute("width", `${widthMm}mm`);
    svg.setAttribute("height", `${((widthMm * height) / width).toFixed(2)}mm`);
    return new XMLSerializer().serializeToString(svg);
  } finally {
    Plotly.purge(plot);
    plot.remove();
  }
}

// The SVG as a PNG of so many pixels, in base 64.
async function pngOf(svg, width, height) {
  const image = new Image();
  image.src = "data:image/svg+xml," + encodeURIComponent(svg);
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { alpha: false });
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/png").split(",")[1];
}

// Makes the SVG the only thing on the page, ready to be printed.
async function showAlone(svg, title) {
  const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  drawing.style.cssText = "position: fixed; left: 0; top: 0";
  document.title = title;
  document.body.replaceChildren(drawing);
  await Promise.all([...drawing.querySelectorAll("image")].map((image) => image.decode()));
}

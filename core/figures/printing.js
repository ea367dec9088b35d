// Lays a Plotly figure out for paper, and turns an SVG into pixels or into a page. Lengths are in pixels.
// Plotly tells where it put things only through `_fullLayout`.

const GAP = 6;
const BORDER = 4;
const SMALLEST_TYPE = 8; // 4.5 points
const LINE_HEIGHT = 17;
const LEGEND_ROW = 30; // what a figure's own height allows for its legend
const LEGEND_SYMBOL = 55;
const ROW_NAMES_SHARE = 0.46; // the most of the width that the names of rows may take
const MOST_PASSES = 4;

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(words, font) {
  ruler.font = `${font.size}px ${font.family}`;
  return ruler.measureText(words).width;
}

// A word in pieces that fit. An entity, such as &amp;, stays whole.
function piecesOf(word, font, room) {
  const pieces = [""];
  for (const letter of word.match(/&#?\w+;|./gu) ?? []) {
    if (widthOf(pieces.at(-1) + letter, font) > room) pieces.push("");
    pieces[pieces.length - 1] += letter;
  }
  return pieces;
}

// Plotly text, broken into lines no wider than `room`. Text that fits is left as it is.
function wrapped(text, font, room) {
  if (text.split("<br>").every((line) => widthOf(line, font) <= room)) return text;
  const lines = [];
  for (const word of text.split(/ |<br>/).flatMap((word) => piecesOf(word, font, room))) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer, font) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.join("<br>");
}

function lineCount(text) {
  return text.split("<br>").length;
}

function axesOf(plot) {
  const names = Object.keys(plot._fullLayout).filter((name) => /^[xy]axis\d*$/.test(name));
  return names.map((name) => plot._fullLayout[name]);
}

// The box around some elements, from the figure's top left corner.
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

// Each of the next five functions looks at a drawn figure, and gives the changes of layout that it needs.

// Names of rows take as few lines as their share of the width allows, and the rows grow to hold them.
function rowNameChanges(plot) {
  const axis = plot._fullLayout.yaxis;
  if (!axis?.showticklabels || (axis.type !== "category" && axis.tickmode !== "array")) return {};
  const { width, height } = plot.layout;
  const names = axis._vals.map((tick) => tick.text);
  const fitted = names.map((name) => wrapped(name.replaceAll("<br>", " "), axis.tickfont, ROW_NAMES_SHARE * width));
  if (![...names, ...fitted].some((name) => lineCount(name) > 1)) return {};
  const needed = names.length * (Math.max(...fitted.map(lineCount)) * LINE_HEIGHT + GAP / 2);
  return {
    "yaxis.labelalias": Object.fromEntries(names.map((name, row) => [name, fitted[row]])),
    height: height + Math.max(0, Math.ceil(needed - axis._length)),
  };
}

// A title is centred on its axis, so it has twice the distance to the nearer edge.
function titleChanges(plot) {
  const changes = {};
  for (const axis of axesOf(plot)) {
    if (!plot.layout[axis._name]?.title?.text) continue;
    const side = axis._name.startsWith("x") ? plot.layout.width : plot.layout.height;
    const middle = axis._offset + axis._length / 2;
    const fitted = wrapped(axis.title.text, axis.title.font, 2 * (Math.min(middle, side - middle) - GAP));
    if (fitted !== axis.title.text) changes[`${axis._name}.title.text`] = fitted;
  }
  return changes;
}

// A legend of several rows starts at the figure's left edge, and has the whole width.
function legendChanges(plot) {
  const { showlegend, legend, _size: area } = plot._fullLayout;
  if (!showlegend || legend.orientation !== "h") return {};
  const fits = legend._height <= LEGEND_ROW && boxOf(plot, ".legendtext").right <= plot.layout.width;
  return fits ? {} : { "legend.x": -area.l / area.w, "legend.xanchor": "left" };
}

// The plot keeps its height, however many rows the legend has.
function heightChanges(plot) {
  const { showlegend, legend } = plot._fullLayout;
  if (!showlegend || legend.orientation !== "h" || legend._height <= LEGEND_ROW) return {};
  return { height: plot.layout.height + Math.ceil(legend._height) - LEGEND_ROW };
}

// Margins widen until no word reaches beyond an edge.
function marginChanges(plot) {
  const words = boxOf(plot, "text");
  const excess = {
    l: -words.left,
    r: words.right - plot.layout.width,
    t: -words.top,
    b: words.bottom - plot.layout.height,
  };
  const margins = plot._fullLayout._size;
  const sides = Object.keys(excess).filter((side) => excess[side] > 0);
  return Object.fromEntries(sides.map((side) => [`margin.${side}`, Math.ceil(margins[side] + excess[side]) + GAP]));
}

async function fit(plot) {
  const steps = [rowNameChanges, titleChanges, legendChanges, heightChanges];
  for (const changesOf of [...steps, ...Array(MOST_PASSES).fill(marginChanges)]) {
    const changes = changesOf(plot);
    if (Object.keys(changes).length > 0) await Plotly.relayout(plot, changes);
  }
}

function wrapLegendNames(figure) {
  const font = { size: figure.layout.legend?.font?.size ?? 14, family: figure.layout.template.layout.font.family };
  for (const trace of figure.data.filter((trace) => trace.name)) {
    trace.name = wrapped(trace.name, font, figure.layout.width - LEGEND_SYMBOL - 4 * GAP);
  }
}

function parsed(svg) {
  return new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
}

// The part of the figure to print: all of its width with a border, and none of the blank space above it.
function viewOf(plot, hasNote) {
  const { width, height, _size: area } = plot._fullLayout;
  const top = Math.floor(Math.min(boxOf(plot, "text, .legendpoints").top, area.t - GAP)) - BORDER;
  const bottom = height + BORDER + (hasNote ? LINE_HEIGHT : 0);
  return { x: -BORDER, y: top, width: width + 2 * BORDER, height: bottom - top };
}

function addNote(drawing, note, { width, height, font }) {
  const place = `x="${width}" y="${height + LINE_HEIGHT - BORDER}" text-anchor="end"`;
  const type = `font-family="${font.family}" font-size="12" font-style="italic" fill="${font.color}"`;
  drawing.insertAdjacentHTML("beforeend", `<text ${place} ${type}/>`);
  drawing.lastChild.textContent = note;
}

// Plotly shrinks the numbers in a heat map's cells until they fit. Where nobody could read them, the colours must do.
function dropUnreadableNumbers(plot) {
  for (const number of plot.querySelectorAll(".heatmap-label text")) {
    if (parseFloat(number.style.fontSize) < SMALLEST_TYPE) number.remove();
  }
}

// The figure as SVG text, `widthMm` wide, with all of its words inside it.
async function chartSvg(figure, widthMm, note = "") {
  const plot = document.body.appendChild(document.createElement("div"));
  try {
    figure.layout.width -= 2 * BORDER;
    wrapLegendNames(figure);
    await Plotly.newPlot(plot, figure.data, figure.layout, { staticPlot: true });
    await fit(plot);
    dropUnreadableNumbers(plot);
    const { x, y, width, height } = viewOf(plot, note !== "");
    const drawing = parsed(Plotly.Snapshot.toSVG(plot, "svg"));
    const paper = `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="white"/>`;
    drawing.insertAdjacentHTML("afterbegin", paper);
    if (note) addNote(drawing, note, plot._fullLayout);
    drawing.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    drawing.setAttribute("width", `${widthMm}mm`);
    drawing.setAttribute("height", `${((widthMm * height) / width).toFixed(2)}mm`);
    return new XMLSerializer().serializeToString(drawing);
  } finally {
    Plotly.purge(plot);
    plot.remove();
  }
}

function addressOf(svg) {
  return "data:image/svg+xml," + encodeURIComponent(svg);
}

// Draws each image of the page that carries a chart.
async function drawImages() {
  for (const image of document.querySelectorAll("img[data-chart]")) {
    image.src = addressOf(await chartSvg(JSON.parse(image.dataset.chart), Number(image.dataset.widthMm)));
  }
}

// The SVG as a PNG of so many pixels, in base 64.
async function pngOf(svg, width, height) {
  const image = new Image();
  image.src = addressOf(svg);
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
  const drawing = parsed(svg);
  drawing.style.cssText = "position: fixed; left: 0; top: 0";
  document.title = title;
  document.body.replaceChildren(drawing);
  await Promise.all([...drawing.querySelectorAll("image")].map((image) => image.decode()));
}

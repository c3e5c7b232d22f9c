// Draws one map on a canvas. Every place, code and word comes from Python.
"use strict";

const FONT = "Inter, system-ui, sans-serif";
const CROSS = [[-1, -5], [1, -5], [1, -1], [5, -1], [5, 1], [1, 1], [1, 5], [-1, 5], [-1, 1], [-5, 1], [-5, -1], [-1, -1]];
const SHAPES = [ // The window's, 10 wide. The second is a circle.
  [[-6, 5], [0, -6], [6, 5]],
  null,
  [[-4.5, -4.5], [4.5, -4.5], [4.5, 4.5], [-4.5, 4.5]],
  [[0, -6], [5, 0], [0, 6], [-5, 0]],
  [[-6, -5], [0, 6], [6, -5]],
  [[-5, -5], [5, -5], [1.2, 0], [5, 5], [-5, 5], [-1.2, 0]],
  Array.from({ length: 10 }, (_, k) => [Math.sin(k * Math.PI / 5), -Math.cos(k * Math.PI / 5)].map(v => v * (k % 2 ? 3.2 : 7.5))),
  CROSS,
  [[-5, -6], [6, 0], [-5, 6]],
  CROSS.map(([x, y]) => [(x - y) * 0.75, (x + y) * 0.75]),
];

/** A cleared context that draws in CSS pixels. */
function sized(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  context.lineJoin = "round";
  return context;
}

function shade(table, code, opacity = 1) {
  const [red, green, blue, alpha] = table[code % table.length];
  return `rgb(${red} ${green} ${blue} / ${alpha / 255 * opacity})`;
}

function trace(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

function stroke(context, colour, width, dashes = []) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.setLineDash(dashes);
  context.stroke();
}

function circle(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function dot(context, at, radius, colour) {
  circle(context, at, radius);
  context.fillStyle = colour;
  context.fill();
}

function write(context, text, x, y, colour, { align = "center", size = 12, weight = 400, room = Infinity } = {}) {
  Object.assign(context, { font: `${weight} ${size}px ${FONT}`, fillStyle: colour, textAlign: align });
  let shown = text;
  for (let kept = Math.min(text.length, 300); kept && context.measureText(shown).width > room; kept--) shown = `${text.slice(0, kept)}…`;
  context.fillText(shown, x, y);
}

function textWidth(context, text, size, weight = 400) {
  context.font = `${weight} ${size}px ${FONT}`;
  return context.measureText(text).width;
}

/** A class's shape in its colour. The second ten classes are hollow. */
function marker(context, [x, y], label, theme, size) {
  const lap = Math.floor(label / SHAPES.length);
  const shape = SHAPES[(label + Math.floor(lap / 2)) % SHAPES.length];
  const colour = theme.classes[label % theme.classes.length];
  if (shape) trace(context, shape.map(([dx, dy]) => [x + dx * size / 10, y + dy * size / 10]));
  else circle(context, [x, y], size / 2);
  context.closePath();
  stroke(context, lap % 2 ? colour : theme.paper, lap % 2 ? 3 : 1.8);
  context.fillStyle = lap % 2 ? theme.paper : colour;
  context.fill();
}

/** The mark of an item that the model gets wrong, in the colour of its true class. */
function cross(context, [x, y], label, theme, size) {
  const arm = 0.4 * size;
  trace(context, [[x - arm, y - arm], [x + arm, y + arm], [x, y], [x - arm, y + arm], [x + arm, y - arm]]);
  context.lineCap = "round";
  stroke(context, theme.paper, 0.42 * size);
  stroke(context, theme.classes[label % theme.classes.length], 0.24 * size);
  context.lineCap = "butt";
}

/** The mark over a label that the oracle got wrong. */
function crossOut(context, [x, y], theme) {
  trace(context, [[x - 6, y - 6], [x + 6, y + 6], [x, y], [x - 6, y + 6], [x + 6, y - 6]]);
  stroke(context, theme.text, 1.2);
}

class MapView {
  constructor(canvas, side) {
    this.canvas = canvas;
    this.side = side;
  }

  /** `state` has the run, the moment, its map, the theme, and what else is to be drawn. */
  draw(state) {
    Object.assign(this, state);
    const context = this.context = sized(this.canvas);
    this.area = this.fittedArea();
    const { left, top, width, height } = this.area;
    if (this.title) write(context, this.title, left + width / 2, top - 12, this.theme.text, { size: 14, weight: 600, room: width });
    if (this.map.axes) this.drawAxes();
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    this.drawSurface();
    this.fillZones();
    this.drawDots();
    this.drawLines(this.map.boundary, this.theme.text, 1.8, [1.8, 3.4]);
    if (this.showsTruth) this.drawLines(this.map.truth, this.theme.muted, 1.4, [7, 4]);
    this.drawBorders();
    this.drawMarks();
    this.drawNames();
    context.restore();
    this.drawRings();
  }

  /** The dot nearest to a click, if one is within a finger's reach. Those with a sound go first. */
  dotAt(x, y) {
    let best = null, least = Infinity;
    for (let k = 0; k < this.map.points.length / 2; k++) {
      const [dotX, dotY] = this.place(k);
      const distance = Math.hypot(dotX - x, dotY - y);
      const cost = distance + (this.run.sounds?.[k] === undefined ? 8 : 0);
      if (distance < 18 && cost < least) [best, least] = [k, cost];
    }
    return best;
  }

  fittedArea() {
    const { axes, aspect } = this.map;
    const numbers = axes?.[1].ticks.map(([, text]) => textWidth(this.context, text, 11)) ?? [];
    const left = axes ? Math.max(22, ...numbers) + 24 : 2, top = this.title ? 26 : 6;
    const across = this.canvas.clientWidth - left - (axes ? 8 : 2);
    const up = this.canvas.clientHeight - top - (axes ? 36 : 2);
    const width = aspect ? Math.min(across, up * aspect) : across, height = aspect ? width / aspect : up;
    return { left: left + (across - width) / 2, top: top + (up - height) / 2, width, height };
  }

  pixel(x, y) {
    const { left, top, width, height } = this.area;
    return [left + x / this.side * width, top + (1 - y / this.side) * height];
  }

  place(k, points = this.map.points) {
    return this.pixel(points[2 * k], points[2 * k + 1]);
  }

  rectangle({ box }) {
    const [left, bottom] = this.place(0, box), [right, top] = this.place(1, box);
    return [left, top, right - left, bottom - top];
  }

  get chosenCell() {
    return this.map.cells?.find(cell => cell.id === this.moment.zones.chosen);
  }

  drawAxes() {
    const { context, theme } = this, { left, top, width, height } = this.area, [across, up] = this.map.axes;
    for (const [x, text] of across.ticks) write(context, text, this.pixel(x, 0)[0], top + height + 11, theme.muted, { size: 11 });
    for (const [y, text] of up.ticks) write(context, text, left - 6, this.pixel(0, y)[1], theme.muted, { size: 11, align: "right" });
    write(context, across.title, left + width / 2, top + height + 28, theme.muted, { room: width });
    context.save();
    context.translate(left - Math.max(22, ...up.ticks.map(([, text]) => textWidth(context, text, 11))) - 16, top + height / 2);
    context.rotate(-Math.PI / 2);
    write(context, up.title, 0, 0, theme.muted, { room: this.canvas.clientHeight - 36 });
    context.restore();
    context.beginPath();
    context.rect(left, top, width, height);
    stroke(context, theme.line, 1);
  }

  drawSurface() {
    if (!this.map.surface) return;
    const { codes, tenths } = this.map.surface, cells = Math.sqrt(codes.length), table = this.theme.area.CLASSES;
    const image = new ImageData(cells, cells);
    codes.forEach((code, k) => {
      const [red, green, blue, alpha] = table[code % table.length];
      const row = cells - 1 - Math.floor(k / cells);
      image.data.set([red, green, blue, alpha * tenths[k] / 10], 4 * (row * cells + k % cells));
    });
    const small = Object.assign(document.createElement("canvas"), { width: cells, height: cells });
    small.getContext("2d").putImageData(image, 0, 0);
    const { left, top, width, height } = this.area;
    this.context.drawImage(small, left, top, width, height);
  }

  fillZones() {
    const { context, theme, moment } = this;
    for (const cell of this.map.cells ?? []) {
      if (cell.line || !moment.zones.codes) continue;
      context.fillStyle = shade(theme.area.AMOUNT, moment.zones.codes[cell.id]);
      context.fillRect(...this.rectangle(cell));
    }
  }

  drawDots() {
    const { context, theme, map } = this, { zones, key, crosses } = this.moment, count = map.points.length / 2;
    const radius = Math.min(Math.max(Math.sqrt(this.area.width * this.area.height / count) / 7, 1.2), 3.2);
    for (let k = 0; k < (map.leftOut?.length ?? 0) / 2; k++) {
      dot(context, this.place(k, map.leftOut), radius, shade(theme.dot.PLAIN, 0, 0.35));
    }
    const overlap = zones && !map.cells, hasHues = ["CLASSES", "ERRORS"].includes(key[0]);
    const lit = overlap && key[0] !== "ERRORS" ? zones.lit : [];
    const order = Array.from({ length: count }, (_, k) => k);
    if (key[0] === "ERRORS") order.sort((one, other) => Math.sign(map.codes[one]) - Math.sign(map.codes[other]));
    for (const k of order) {
      const code = crosses ? 0 : map.codes?.[k] ?? (overlap ? zones.codes?.[zones.ofDots[k]] : undefined);
      const table = code === undefined ? theme.dot.PLAIN : theme.dot[key[0]];
      const isLit = lit.includes(zones?.ofDots[k]);
      const opacity = isLit ? 1 : (lit.length ? 0.5 : 1) * (map.surface ? 0.55 : 1);
      const colour = isLit && !hasHues ? theme.accent : shade(table, code ?? 0, opacity);
      dot(context, this.place(k), isLit ? radius + 0.6 : radius, colour);
    }
  }

  drawLines(lines, colour, width, dashes) {
    for (const moves of lines ?? []) {
      const points = [];
      for (let k = 0, x = 0, y = 0; k < moves.length; k += 2) points.push(this.pixel(x += moves[k], y += moves[k + 1]));
      trace(this.context, points);
      stroke(this.context, colour, width, dashes);
    }
  }

  drawBorders() {
    const { context, theme, map } = this;
    if (!map.cells) return;
    for (const cell of map.cells.filter(each => each.line)) {
      const side = Math.min(...this.rectangle(cell).slice(2));
      trace(context, [this.place(0, cell.line), this.place(1, cell.line)]);
      stroke(context, theme.border, side > 250 ? 2.5 : side > 40 ? 1.6 : 1);
    }
    for (const [cell, colour, width] of [[map.cells[0], theme.border, 3], [this.chosenCell, theme.accent, 4]]) {
      if (!cell) continue;
      context.beginPath();
      context.rect(...this.rectangle(cell));
      stroke(context, colour, width);
    }
  }

  /** A marker for each label. With the tint Errors they fade, and each error gets a cross. */
  drawMarks() {
    const { context, theme } = this, { labels, key, crosses } = this.moment;
    const room = this.area.width * this.area.height / (labels + 100);
    const size = Math.min(Math.max(0.27 * Math.sqrt(room), 5.5), 12);
    context.globalAlpha = key[0] === "ERRORS" ? 0.25 : 1;
    const marks = this.run.marks.filter(([position]) => position < labels), mistakes = new Set(this.run.mistakes);
    for (const [, k, label] of marks) marker(context, this.place(k), label, theme, size);
    for (const [, k] of marks) if (mistakes.has(k)) crossOut(context, this.place(k), theme);
    context.globalAlpha = 1;
    if (crosses) this.map.codes.forEach((code, k) => code && cross(context, this.place(k), code - 1, theme, size));
  }

  /** Each zone's name and each cut's rule, where there is room and no other text. */
  drawNames() {
    const { context, theme } = this, taken = [];
    const isTaken = ([x, y, width, height]) => taken.some(([a, b, c, d]) => x < a + c && a < x + width && y < b + d && b < y + height);
    const tag = (text, [x, y, width, height], colour, backing, { weight = 400, opacity = 1, upright = false } = {}) => {
      if (isTaken([x, y, width, height])) return false;
      taken.push([x, y, width, height]);
      context.save();
      Object.assign(context, { fillStyle: backing, globalAlpha: opacity });
      context.fillRect(x, y, width, height);
      context.globalAlpha = 1;
      context.translate(x + width / 2, y + height / 2);
      if (upright) context.rotate(-Math.PI / 2);
      write(context, text, 0, 0.5, colour, { size: 11, weight });
      context.restore();
      return true;
    };
    const next = this.map.rings.length ? this.chosenCell : undefined;
    if (next) tag(...this.nextTag(next), theme.on_accent, theme.accent, { weight: 600 });
    for (const cell of this.map.cells?.filter(each => !each.line && each !== next) ?? []) {
      const [x, y, width, height] = this.rectangle(cell), isChosen = cell === this.chosenCell;
      const inset = !this.map.axes && Math.min(width, height) > 60 ? 8 : 2; // clear of the rules
      const fits = text => textWidth(context, text, 11, 600) + inset + 8 < width;
      const name = [height > 50 && width > 80 && `Zone ${cell.id}`, `${cell.id}`].find(text => text && fits(text));
      if (!name || height < 20) continue;
      const box = [x + inset, y + inset, textWidth(context, name, 11, 600) + 6, 15];
      if (isTaken(box) && height > 40) box[1] += 17; // below the next zone's tag
      if (isChosen) tag(name, box, theme.on_accent, theme.accent, { weight: 600 });
      else tag(name, box, theme.border, theme.paper, { weight: 600, opacity: 0.6 });
      if (cell.traits && height > 70 && fits(cell.traits)) {
        tag(cell.traits, [x + inset, box[1] + 15, textWidth(context, cell.traits, 11) + 6, 14], theme.border, theme.paper, { opacity: 0.6 });
      }
    }
    for (const { box, line, rule } of this.map.cells?.filter(each => each.rule) ?? []) {
      const [x1, y1] = this.place(0, line), [x2, y2] = this.place(1, line), upright = line[0] === line[2];
      const length = textWidth(context, rule, 11) + 8, spare = Math.hypot(x2 - x1, y2 - y1) - length - 16;
      if (Math.min(...this.rectangle({ box }).slice(2)) < 64) continue; // It would hide the items.
      const [width, height] = upright ? [14, length] : [length, 14];
      for (const shift of spare > 0 ? [0, spare / 4, -spare / 4, spare / 2, -spare / 2] : []) {
        const place = [(x1 + x2 - width) / 2 + (upright ? 0 : shift), (y1 + y2 - height) / 2 + (upright ? shift : 0), width, height];
        if (!tag(rule, place, theme.text, theme.paper, { upright })) continue;
        context.beginPath();
        context.rect(...place);
        stroke(context, theme.second, 1);
        break;
      }
    }
  }

  /** The text and box of the tag on the zone that is asked next, clear of the ring if it can be. */
  nextTag(cell) {
    const [x, y, width, height] = this.rectangle(cell), { area } = this, [ringX, ringY] = this.place(0, this.map.rings);
    const text = width > 110 ? `Next: zone ${cell.id}` : `Next: ${cell.id}`, length = textWidth(this.context, text, 11, 600) + 8;
    const left = Math.min(Math.max(Math.min(x, x + (width - length) / 2), area.left), area.left + area.width - length);
    const tops = (height > 50 ? [y, y + height - 17] : [y - 17, y + height]).filter(top => top >= area.top - 1 && top + 16 <= area.top + area.height);
    const isClear = top => Math.abs(top + 8 - ringY) > 20 || Math.abs(left + length / 2 - ringX) > length / 2 + 12;
    return [text, [left, tops.find(isClear) ?? tops[0] ?? y, length, 17]];
  }

  drawRings() {
    const { context, theme } = this, { rings } = this.map;
    const isInView = k => [rings[2 * k], rings[2 * k + 1]].every(at => at >= 0 && at <= this.side);
    for (let k = 1; k < rings.length / 2; k++) {
      circle(context, this.place(k, rings), 6);
      if (isInView(k)) stroke(context, theme.accent, 1.3);
    }
    if (isInView(0)) {
      circle(context, this.place(0, rings), 9);
      stroke(context, theme.paper, 5.5);
      stroke(context, theme.accent, 2.6);
      dot(context, this.place(0, rings), 3, theme.accent);
    }
    if (this.picked !== null) {
      circle(context, this.place(this.picked), 8);
      stroke(context, theme.text, 1.6);
    }
  }
}

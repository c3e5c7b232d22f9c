// The legend, the ranking and the curve. Text is only ever set as text, never as markup.
"use strict";

const MOST_CLASSES = 20; // that have a colour and a shape of their own

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** An entry of a key, with a small picture that `paint` draws around (0, 0). */
function entry(text, paint, { width = 16, strong = false } = {}) {
  const made = element("li", { className: strong ? "strong" : "" }, element("span", {}, text));
  if (paint) {
    const canvas = element("canvas"), context = sized(canvas, width, 16);
    Object.assign(canvas.style, { width: `${width}px`, height: "16px" });
    context.translate(width / 2, 8);
    paint(context);
    made.prepend(canvas);
  }
  return made;
}

const lineOf = (...pen) => context => { trace(context, [[-8, 0], [8, 0]]); stroke(context, ...pen); };
const boxOf = (...pen) => context => { context.rect(-5, -5, 10, 10); stroke(context, ...pen); };
const ringOf = (...pen) => context => { circle(context, [0, 0], 5); stroke(context, ...pen); };
const dotsOf = (...colours) => context => colours.forEach((colour, k) => dot(context, [7 * k - 3.5 * (colours.length - 1), 0], 2.6, colour));

function legend({ run, moment, map, theme, showsTruth }, isAlone) {
  const entries = run.classes.slice(0, MOST_CLASSES).map((name, label) => entry(name, context => marker(context, [0, 0], label, theme, 10)));
  if (run.classes.length > MOST_CLASSES) entries.push(entry(`and ${run.classes.length - MOST_CLASSES} more`));
  entries.push(entry("unlabelled", dotsOf(shade(theme.dot.PLAIN, 0))), entry("next item", ringOf(theme.accent, 2.4)));
  if (run.mistakes.length) entries.push(entry("oracle's mistake", context => crossOut(context, [0, 0], theme)));
  if (map.rings.length > 2) entries.push(entry("runners-up", ringOf(theme.accent, 1.3)));
  if (map.leftOut?.length) entries.push(entry("left out by margin", dotsOf(shade(theme.dot.PLAIN, 0, 0.35))));
  if (map.boundary) entries.push(entry("model's boundary", lineOf(theme.text, 1.8, [1.8, 3])));
  if (showsTruth && map.truth?.length) entries.push(entry("true boundary", lineOf(theme.muted, 1.4, [6, 4])));
  const [coding, title, low, high] = moment.key;
  if (coding === "AMOUNT") {
    const table = (map.cells && moment.zones.codes ? theme.area : theme.dot).AMOUNT;
    const ramp = context => table.forEach((_, code) => {
      context.fillStyle = shade(table, code);
      context.fillRect(code - table.length / 2, -5, 1, 10);
    });
    entries.push(entry(isAlone ? `${title} ${low} to ${high}` : title, ramp, { width: table.length }));
  } else if (title) {
    const text = coding === "ERRORS" && !isAlone ? "wrong, by true class" : title;
    const crosses = context => [0, 1].forEach(label => cross(context, [11 * label - 5.5, 0], label, theme, 9));
    entries.push(moment.crosses ? entry(text, crosses, { width: 24 }) : entry(text, dotsOf(...theme.classes.slice(0, 2))));
  }
  if (moment.zones) {
    const { count, why } = moment.zones;
    if (isAlone) entries.push(entry(count, map.cells && boxOf(theme.border, 1.5), { strong: true }));
    entries.push(entry(why && isAlone ? `next zone: ${why}` : "chosen zone", map.cells ? boxOf(theme.accent, 3.2) : dotsOf(theme.accent, theme.accent)));
  }
  return entries;
}

const termColour = (theme, term) => [theme.accent, theme.second][term] ?? theme.faint;

function termKey({ terms }, theme) {
  return terms.map((name, term) => entry(name, context => dot(context, [0, 0], 4.5, termColour(theme, term)), { width: 10 }));
}

function rankingRows({ rows, wins }, theme) {
  return rows.map(([name, score, bars], row) => {
    const parts = bars.map(([start, length], term) => {
      const part = element("i");
      Object.assign(part.style, { left: `${start}%`, width: `${length}%`, background: termColour(theme, term) });
      return part;
    });
    return element("li", { className: wins && !row ? "strong" : "" },
      element("span", { className: "name" }, name),
      element("span", { className: "track" }, ...parts),
      element("span", { className: "score" }, score));
  });
}

/** Up to `most` round numbers within a range. */
function roundNumbers(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = [1, 2, 5, 10].map(k => k * power).find(each => (high - low) / each <= most);
  const first = Math.ceil(low / step), decimals = Math.max(-Math.floor(Math.log10(step) + 1e-9), 0);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => ((first + k) * step).toFixed(decimals));
}

class CurveView {
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Each curve is firm up to its `learnt` labels, and faint beyond. `others` only set the scale. */
  draw(curves, others, measure, theme) {
    const context = sized(this.canvas), points = [...curves.map(each => each.points), ...others].flat();
    const width = this.canvas.clientWidth, bottom = this.canvas.clientHeight - 18;
    if (!points.length) return write(context, "This data has no test labels, so there is no curve.", width / 2, bottom / 2, theme.muted);
    const reach = Math.max(...points.map(([labels]) => labels), 1);
    // The first few labels give wild values, which would flatten all that follows.
    const least = Math.min(...points.filter(([labels]) => labels >= 0.06 * reach).map(([, value]) => value));
    const most = Math.max(...points.map(([, value]) => value)), room = 0.08 * Math.max(most - least, 0.02);
    const low = least - room, high = most + room, left = 54;
    const pixel = ([labels, value]) => [left + labels / reach * (width - left - 14), bottom * (high - value) / (high - low)];
    this.labelsAt = x => (x - left) / (width - left - 14) * reach;
    for (const text of roundNumbers(low, high, 4)) {
      const [, y] = pixel([0, +text]);
      trace(context, [[left, y], [width - 14, y]]);
      stroke(context, theme.line, 1);
      write(context, text, left - 6, Math.max(y, 6), theme.muted, { align: "right", size: 11 });
    }
    for (const text of roundNumbers(0, reach, Math.min(6, reach))) write(context, text, pixel([+text, 0])[0], bottom + 11, theme.muted, { size: 11 });
    context.save();
    context.rotate(-Math.PI / 2);
    write(context, measure, -this.canvas.clientHeight / 2, 7, theme.muted, { size: 11 });
    context.restore();
    context.beginPath();
    context.rect(0, 0, width, bottom);
    context.clip();
    for (const { points: all, learnt, colour, strong } of curves.toReversed()) {
      const past = all.filter(([labels]) => labels <= learnt).map(pixel);
      context.globalAlpha = 0.3;
      trace(context, all.map(pixel));
      stroke(context, colour, 1);
      context.globalAlpha = 1;
      trace(context, past);
      stroke(context, colour, strong ? 2.5 : 1.7);
      if (past.length) dot(context, past.at(-1), 3.2, colour);
    }
  }
}

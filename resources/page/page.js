// Unpacks the contents, and keeps the slide, the chosen value and the position on show.
"use strict";

const byId = id => document.getElementById(id);
const STEP_MS = 100;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), letter => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const [first, second] = (await new Response(stream).text()).split("\n");
  const shared = JSON.parse(first);
  return JSON.parse(second, (_, value) => (value?.$ === undefined ? value : shared[value.$]));
}

class Player {
  constructor(contents) {
    this.contents = contents;
    this.curve = new CurveView(byId("curve").firstChild);
    this.sound = new Audio();
    this.timer = null;
    const darkness = matchMedia("(prefers-color-scheme: dark)");
    this.dress(darkness.matches);
    byId("title").textContent = contents.title;
    byId("slides").hidden = contents.slides.length < 2;
    byId("listen").hidden = !contents.sounds.length;
    byId("waiting").hidden = true;
    byId("page").hidden = false;
    this.turnTo(0);
    darkness.onchange = () => { this.dress(darkness.matches); this.show(); };
    this.connect();
  }

  connect() {
    const clicks = {
      earlier: () => this.turnTo(this.number - 1),
      later: () => this.turnTo(this.number + 1),
      theme: () => { this.dress(this.theme.name !== "dark"); this.show(); },
      projection: () => this.lay("projection"),
      unfolded: () => this.lay("unfolded"),
      listen: () => this.pick(0, this.moment(0).asked),
      reset: () => this.seek(0),
      back: () => this.seek(this.index - 1),
      play: () => this.play(!this.timer),
      forward: () => this.seek(this.index + 1),
    };
    for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
    // After a click with the mouse, Space plays the run instead of pressing that button again.
    document.onclick = event => { if (event.detail) event.target.closest("button")?.blur(); };
    byId("scrubber").oninput = event => this.seek(event.target.valueAsNumber);
    byId("curve").onclick = event => this.curve.labelsAt && this.seek(this.nearest(this.curve.labelsAt(event.offsetX)));
    const keys = {
      " ": clicks.play, ArrowLeft: clicks.back, ArrowRight: clicks.forward, Home: clicks.reset,
      End: () => this.seek(Infinity), l: clicks.listen,
      u: () => this.lay(this.layout === "unfolded" ? "projection" : "unfolded"),
      ...(this.contents.slides.length > 1 && { PageUp: clicks.earlier, PageDown: clicks.later }),
    };
    document.onkeydown = event => {
      const action = keys[event.key.length > 1 ? event.key : event.key.toLowerCase()];
      const pressesButton = event.key === " " && event.target.tagName === "BUTTON";
      if (!action || pressesButton || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      action();
    };
    new ResizeObserver(() => this.paint()).observe(byId("maps"));
  }

  dress(isDark) {
    this.theme = this.contents.themes[isDark ? "dark" : "light"];
    const { style } = document.documentElement;
    for (const [name, colour] of Object.entries(this.theme)) {
      if (typeof colour === "string") style.setProperty(`--${name}`, colour);
    }
    style.colorScheme = this.theme.name;
    byId("theme").textContent = isDark ? "Light" : "Dark";
  }

  turnTo(number) {
    const { slides, side } = this.contents;
    if (!slides[number]) return;
    const slide = this.slide = slides[this.number = number];
    this.play(false);
    this.layout = slide.layout;
    byId("text").textContent = slide.text;
    byId("place").textContent = `${number + 1} of ${slides.length}`;
    byId("earlier").ariaDisabled = number === 0;
    byId("later").ariaDisabled = number === slides.length - 1;
    this.maps = slide.own.lanes.slice(0, slide.sideBySide ? undefined : 1).map((_, lane) => {
      const view = new MapView(element("canvas", { role: "img" }), side);
      view.canvas.onclick = event => this.pick(lane, view.dotAt(event.offsetX, event.offsetY));
      return view;
    });
    byId("maps").replaceChildren(...this.maps.map(view => element("div", {}, view.canvas)));
    this.buttons = new Map();
    byId("switches").replaceChildren(...slide.switches.map(({ label, about, options }) => {
      const buttons = options.map(option => {
        const button = element("button", { onclick: () => this.choose(option.variant ?? slide.own, this.labels) }, option.text);
        this.buttons.set(button, [option, options]);
        return button;
      });
      return element("div", { className: "switch", role: "group", ariaLabel: label, title: about }, element("span", {}, label), ...buttons);
    }));
    byId("about-switches").textContent = slide.switches.map(({ label, about }) => `${label}: ${about}`).join(" ");
    this.choose(slide.own, slide.own.lanes[0].opening.labels);
  }

  /** Show other runs at the same number of labels. One setting at a time leaves the slide's own. */
  choose(variant, labels) {
    this.variant = variant;
    this.lanes = variant.lanes.map(({ title, run: number, opening }) => {
      const run = this.contents.runs[number];
      const moments = [...run.moments.filter(each => each.labels !== opening.labels), opening];
      return { title, run, moments: moments.sort((one, other) => one.labels - other.labels) };
    });
    for (const [button, [option, options]] of this.buttons) {
      button.ariaPressed = option === (options.find(each => each.variant === variant) ?? options.find(each => !each.variant));
    }
    const [{ run, moments }] = this.lanes, last = moments.at(-1).labels;
    byId("scrubber").max = moments.length - 1;
    byId("cuts").replaceChildren(...run.cuts.map(at => {
      const tick = element("i");
      tick.style.left = `${at / last * 100}%`;
      return tick;
    }));
    const skips = moments.length <= last ? `The page keeps ${moments.length} of the run's ${(last + 1).toLocaleString("en")} positions.` : "";
    byId("notes").textContent = [run.sampled, skips, this.contents.heard, "Simulated in Alcurio, with the data's own labels as the oracle."].filter(Boolean).join(" ");
    byId("ranking-card").hidden = moments.every(each => !each.ranking.rows.length);
    byId("remark").textContent = variant.remark;
    this.index = this.nearest(labels);
    this.pick(0, null);
  }

  get labels() {
    return this.lanes[0].moments[this.index].labels;
  }

  nearest(labels) {
    const gaps = this.lanes[0].moments.map(each => Math.abs(each.labels - labels));
    return gaps.indexOf(Math.min(...gaps));
  }

  moment(lane) {
    return this.lanes[lane].moments.findLast(each => each.labels <= this.labels);
  }

  /** A lane's name, with its own position if it has none at the number of labels on show. */
  title(lane) {
    const { title } = this.lanes[lane], { labels } = this.moment(lane);
    return labels === this.labels ? title : `${title} (at ${labels.toLocaleString("en")})`;
  }

  seek(index) {
    this.play(false);
    this.index = Math.min(Math.max(index, 0), this.lanes[0].moments.length - 1);
    this.show();
  }

  play(isPlaying) {
    clearInterval(this.timer);
    this.timer = null;
    byId("play").classList.toggle("playing", isPlaying);
    byId("play").ariaLabel = isPlaying ? "Pause" : "Play";
    byId("sentence").ariaLive = isPlaying ? "off" : "polite";
    if (!isPlaying) return;
    const isAtEnd = () => this.index === this.lanes[0].moments.length - 1;
    this.timer = setInterval(() => {
      this.index = isAtEnd() ? 0 : this.index + 1;
      if (isAtEnd()) this.play(false);
      this.show();
    }, STEP_MS);
  }

  lay(layout) {
    if (this.maps.some((_, lane) => this.moment(lane).maps[layout])) this.layout = layout;
    this.show();
  }

  /** Select a dot, or with null none, and play its sound. */
  pick(lane, k) {
    this.picked = k === null ? null : { lane, k };
    this.sound.pause();
    const sound = this.contents.sounds[this.lanes[lane].run.sounds?.[k]];
    if (sound) {
      this.sound.src = `data:audio/mpeg;base64,${sound}`;
      this.sound.play().catch(error => { if (error.name !== "AbortError") throw error; }); // by the next click
    }
    this.show();
  }

  aboutPicked() {
    if (!this.picked) return "";
    const { lane, k } = this.picked, { run } = this.lanes[lane], { zones, labels } = this.moment(lane);
    const mark = run.marks.find(([position, own]) => own === k && position < labels);
    return [
      run.ids ? `Item ${run.ids[k]}` : "The selected item",
      zones && `zone ${zones.ofDots[k]}`,
      mark ? `label ${mark[0] + 1}: ${run.classes[mark[2]]}` : "unlabelled",
      run.sounds && run.sounds[k] === undefined && "its sound is not in this page",
    ].filter(Boolean).join(" · ");
  }

  /** What one lane's map is drawn from. */
  state(lane) {
    const { run } = this.lanes[lane], moment = this.moment(lane);
    return {
      run, moment, theme: this.theme, showsTruth: this.slide.truth,
      map: moment.maps[this.layout] ?? moment.maps.projection,
      title: this.maps.length > 1 ? this.title(lane) : "",
      picked: this.picked?.lane === lane ? this.picked.k : null,
    };
  }

  curves() {
    const { theme } = this, colours = [theme.accent, ...theme.classes.slice(2)], [{ run }] = this.lanes;
    const curves = this.lanes.map(({ run: own }, lane) => {
      const { learnt, score } = this.moment(lane);
      return { title: this.title(lane), points: own.curve, learnt, score, colour: colours[lane], strong: !lane };
    });
    const { learnt, baseline } = this.moment(0);
    return run.baseline ? [...curves, { title: "random", points: run.baseline, learnt, score: baseline, colour: theme.muted }] : curves;
  }

  show() {
    const states = this.maps.map((_, lane) => this.state(lane)), [{ moment, run, theme }] = states;
    const canUnfold = states.some(state => state.moment.maps.unfolded);
    const position = `${moment.labels.toLocaleString("en")} / ${run.moments.at(-1).labels.toLocaleString("en")} labels`;
    byId("unfolded").ariaDisabled = !canUnfold;
    byId("unfolded").title = canUnfold ? "Give each zone a cell of its own (U)" : "This strategy makes no zones.";
    for (const layout of ["projection", "unfolded"]) byId(layout).ariaPressed = layout === (canUnfold ? this.layout : "projection");
    Object.assign(byId("scrubber"), { value: this.index, ariaValueText: position });
    byId("listen").ariaDisabled = run.sounds?.[moment.asked] === undefined;
    const texts = {
      position, sentence: moment.sentence, right: moment.right, unranked: moment.ranking.note, picked: this.aboutPicked(),
      caption: [...new Set(states.flatMap(state => state.map.caption.split(" · ")))].filter(Boolean).join(" · "),
    };
    for (const [id, text] of Object.entries(texts)) if (byId(id).textContent !== text) byId(id).textContent = text;
    const entries = states.flatMap(state => legend(state, states.length === 1));
    const ofOthers = (each, k) => k < run.classes.length || entries.findIndex(other => other.textContent === each.textContent) === k;
    byId("legend").replaceChildren(...(states.length > 1 ? entries.filter(ofOthers) : entries));
    byId("terms").replaceChildren(...termKey(moment.ranking, theme));
    byId("ranking").replaceChildren(...rankingRows(moment.ranking, theme));
    byId("scores").replaceChildren(...this.curves().map(({ title, score, colour, strong }) => entry(`${title} ${score}`, lineOf(colour, 2.5), { strong })));
    this.paint();
  }

  paint() {
    this.maps.forEach((view, lane) => {
      view.draw(this.state(lane));
      view.canvas.ariaLabel = `The map of ${this.lanes[lane].title} after ${view.moment.labels} labels`;
    });
    // The scale stays still while the reader switches between values.
    const variants = [this.slide.own, ...this.slide.switches.flatMap(each => each.options.flatMap(option => option.variant ?? []))];
    const others = variants.map(variant => this.contents.runs[variant.lanes[0].run].curve);
    this.curve.draw(this.curves(), others, this.lanes[0].run.measure, this.theme);
  }
}

let player;
unpack(byId("data").textContent).then(contents => { player = new Player(contents); });

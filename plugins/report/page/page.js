// Zoom and search for the network, and a way to save each figure. The page reads well without it.
// Names from the data only ever become text nodes.
"use strict";

const MAX_ZOOM = 40;
const MAX_LABELS = 250;
const MAX_LISTED = 60;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function offerToSave(figure) {
  add(figure.querySelector("figcaption"), "button", {}, "Save as SVG").onclick = () => {
    const text = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    link.download = `${figure.id}.svg`;
    link.click();
  };
}

// The lines of network/index.c.
function readNodes() {
  const rows = (id) =>
    document.getElementById(id).textContent.split("\n").slice(0, -1).map((row) => row.split("\t"));
  const nodes = rows("nodes").map(([name, group, degree, x, y, radius]) => ({
    name, group, key: name.toLowerCase(), degree: +degree,
    drawn: x !== undefined, x: +x, y: +y, radius: +radius, edges: [],
  }));
  for (const [a, b, value, nonlinear] of rows("edges")) {
    nodes[a].edges.push({ node: nodes[b], value: +value, nonlinear });
    nodes[b].edges.push({ node: nodes[a], value: +value, nonlinear });
  }
  return nodes;
}

// The drawing, which it moves, relabels and highlights.
class View {
  constructor(figure, nodes) {
    this.figure = figure;
    this.svg = figure.querySelector("svg");
    this.width = this.svg.viewBox.baseVal.width;
    this.height = +document.getElementById("nodes").dataset.height;
    this.nodes = nodes.filter((node) => node.drawn).sort((a, b) => b.degree - a.degree);
    const marks = this.svg.querySelectorAll(".edge, .node");
    const layer = (id) => this.svg.insertBefore(add(this.svg, "g", { id }), marks[0]);
    [this.world, this.highlight, this.labels] = ["world", "highlight", "labels"].map(layer);
    this.world.append(...marks);
    this.fixedLabels = this.svg.querySelectorAll(".label");
    this.moduleLabels = [...this.svg.querySelectorAll(".module")].map((text) => ({
      text, x: +text.getAttribute("x"), y: +text.getAttribute("y"),
    }));
    this.widths = [...marks].map((mark) => [mark, +mark.getAttribute("stroke-width")]);
    this.circles = [...this.world.querySelectorAll("circle")].map((c) => [c, c.r.baseVal.value]);
    this.colors = new Map(this.circles.map(([c]) => [
      `${+c.getAttribute("cx")} ${+c.getAttribute("cy")}`, c.parentNode.getAttribute("fill"),
    ]));
    Object.assign(this, { zoom: 1, x: 0, y: 0, marked: [], centre: null, sizedFor: 1 });
  }

  place(node) {
    return [node.x * this.zoom + this.x, node.y * this.zoom + this.y];
  }

  // Dots grow a little as the view closes in.
  growth() {
    return Math.min(this.zoom ** 0.3, 2);
  }

  move(zoom, x, y) {
    const keep = (offset, size) => Math.min(size / 2, Math.max(size / 2 - size * zoom, offset));
    this.zoom = zoom;
    this.x = zoom > 1 ? keep(x, this.width) : 0;
    this.y = zoom > 1 ? keep(y, this.height) : 0;
    this.draw();
  }

  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = Math.min(MAX_ZOOM, Math.max(1, this.zoom * factor));
    this.move(zoom, x - ((x - this.x) * zoom) / this.zoom, y - ((y - this.y) * zoom) / this.zoom);
  }

  // Centres a node, as close as shows most of its partners.
  closeIn(node) {
    const reach = node.edges.filter((edge) => edge.node.drawn)
      .map((edge) => Math.hypot(edge.node.x - node.x, edge.node.y - node.y)).sort((a, b) => a - b);
    const fitting = (0.4 * this.height) / (reach[Math.floor(0.8 * reach.length)] ?? 1);
    const zoom = Math.max(1, Math.min(fitting, Math.sqrt(this.nodes.length) / 5));
    this.move(zoom, this.width / 2 - node.x * zoom, this.height / 2 - node.y * zoom);
  }

  mark(nodes, centre = null) {
    this.marked = nodes.filter((node) => node.drawn);
    this.centre = centre?.drawn ? centre : null;
    this.draw();
  }

  nearest(x, y) {
    let [best, least] = [null, 8];
    for (const node of this.nodes) {
      const [nodeX, nodeY] = this.place(node);
      const distance = Math.hypot(nodeX - x, nodeY - y) - node.radius * this.growth();
      if (distance < least) [best, least] = [node, distance];
    }
    return best;
  }

  draw() {
    const shrink = this.growth() / this.zoom;
    this.figure.classList.toggle("zoomed", this.zoom > 1);
    this.world.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.zoom})`);
    this.world.setAttribute("opacity", this.marked.length ? 0.25 : 1);
    if (this.sizedFor !== this.zoom) {
      for (const [circle, radius] of this.circles) circle.setAttribute("r", radius * shrink);
      for (const [mark, width] of this.widths) mark.setAttribute("stroke-width", width * shrink);
      this.sizedFor = this.zoom;
    }
    for (const label of this.moduleLabels) {
      const [x, y] = this.place(label);
      label.text.setAttribute("transform", `translate(${x - label.x} ${y - label.y})`);
      label.text.style.display = this.marked.length ? "none" : "";
    }
    this.drawMarked();
    this.drawLabels();
  }

  drawMarked() {
    this.highlight.replaceChildren();
    for (const edge of this.centre?.edges.filter((each) => each.node.drawn) ?? []) {
      add(this.highlight, "path", {
        d: `M${this.place(this.centre)} ${this.place(edge.node)}`,
        stroke: edge.nonlinear ? "#d55e00" : "#5b6675", "stroke-width": edge.nonlinear ? 2 : 1.2,
      });
    }
    for (const node of this.marked) {
      const [cx, cy] = this.place(node);
      add(this.highlight, "circle", {
        cx, cy, r: node.radius * this.growth() + 1, fill: this.colors.get(`${node.x} ${node.y}`),
        stroke: "#1c2430", "stroke-width": node === this.centre ? 3 : 1,
      });
    }
  }

  // At rest the figure has labels of its own. Otherwise as many as fit, the best connected first.
  drawLabels() {
    const atRest = this.zoom === 1 && !this.marked.length;
    for (const label of this.fixedLabels) label.style.display = atRest ? "" : "none";
    this.labels.replaceChildren();
    const taken = [];
    for (const node of atRest ? [] : this.marked.length ? this.marked : this.nodes) {
      const [x, middle] = this.place(node);
      const y = middle - node.radius * this.growth() - 5;
      const half = 3.9 * node.name.length + 4;
      if (x < 0 || x > this.width || y < 8 || middle > this.height) continue;
      if (taken.some((t) => Math.abs(t.x - x) < t.half + half && Math.abs(t.y - y) < 17)) continue;
      add(this.labels, "text", {
        x, y, fill: "#1c2430", stroke: "#fff", "stroke-width": 3, "paint-order": "stroke",
        "font-size": 12, "text-anchor": "middle", "font-weight": node === this.centre ? 700 : 400,
      }, node.name);
      if (taken.push({ x, y, half }) === MAX_LABELS) break;
    }
  }
}

// The search box, and the card that lists matches or a node's partners.
class Finder {
  constructor(figure, view, nodes) {
    Object.assign(this, { view, nodes, matches: [] });
    const tools = figure.insertBefore(add(figure, "div", { class: "tools" }), figure.firstChild);
    const hint = "Search by name";
    this.input = add(tools, "input", { id: "search", type: "search", placeholder: hint, "aria-label": hint });
    this.status = add(tools, "span", { id: "status", role: "status" });
    this.card = add(figure, "div", { id: "card" });
    const button = (id, text, title) => add(tools, "button", { id, title, "aria-label": title }, text);
    button("zoom-in", "+", "Zoom in").onclick = () => view.zoomBy(1.6);
    button("zoom-out", "−", "Zoom out").onclick = () => view.zoomBy(1 / 1.6);
    button("reset", "Reset", "Show the whole network").onclick = () => {
      this.clear();
      view.move(1, 0, 0);
    };
    this.input.oninput = () => this.search();
    this.input.onkeydown = (event) => {
      if (event.key === "Enter" && this.matches.length) this.select(this.matches[0], true);
    };
    this.clear();
  }

  clear() {
    this.input.value = "";
    this.search();
  }

  list(title, lines, entries) {
    this.card.replaceChildren();
    this.card.hidden = false;
    add(this.card, "b", {}, title);
    for (const line of lines.filter(Boolean)) add(this.card, "p", {}, line);
    for (const [node, note] of entries.slice(0, MAX_LISTED)) {
      const button = add(this.card, "button", {}, node.name);
      add(button, "span", {}, note);
      button.onclick = () => this.select(node, true);
    }
  }

  // A whole name comes first, then names that start so. A group's name, such as M3, finds its members.
  search() {
    const query = this.input.value.trim().toLowerCase();
    const rank = (node) =>
      node.key === query ? 0 : node.group.toLowerCase() === query ? 1 : node.key.startsWith(query) ? 2 : 3;
    const found = query ? this.nodes.filter((node) => rank(node) < 3 || node.key.includes(query)) : [];
    const isGroup = found.some((node) => rank(node) === 1);
    this.matches = found.filter((node) => !isGroup || rank(node) < 2)
      .sort((a, b) => rank(a) - rank(b) || b.degree - a.degree);
    const n = this.matches.length;
    const partial = this.nodes.length < +document.getElementById("nodes").dataset.count;
    this.status.textContent = query
      ? `${count(n, "match", "matches")}${partial ? ` in the first ${count(this.nodes.length, "name")}` : ""}`
      : "Click a node. Drag to move; double-click or Ctrl + scroll to zoom.";
    this.list("Matches", [], this.matches.map((node) => [node, count(node.degree, "edge")]));
    this.card.hidden = n === 0;
    this.view.mark(this.matches);
    if (n === 1) this.select(this.matches[0], true);
  }

  select(node, closeIn) {
    const edges = node.edges.sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
    const shown = Math.min(edges.length, MAX_LISTED);
    const measure = document.getElementById("edges").dataset.measure;
    this.list(node.name, [
      [count(node.degree, "edge"), node.group, !node.drawn && "not drawn"].filter(Boolean).join(" · "),
      shown > 0 && `${shown < node.degree ? `${shown} of its partners` : "Partners"}${measure && `, with ${measure}`}:`,
    ], edges.map((edge) => [edge.node, (edge.nonlinear ? "nonlinear " : "") + edge.value.toFixed(2)]));
    this.view.mark([node, ...edges.map((edge) => edge.node)], node);
    if (closeIn && node.drawn) this.view.closeIn(node);
  }
}

function count(n, one, many = `${one}s`) {
  return `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
}

// The wheel alone scrolls the page until the view has been zoomed.
function followPointer(view, finder) {
  const { svg } = view;
  const tooltip = add(svg, "title");
  const locate = (event) => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [point.x, point.y];
  };
  let drag = null;
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey && view.zoom === 1) return;
    event.preventDefault();
    view.zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), ...locate(event));
  }, { passive: false });
  svg.ondblclick = (event) => view.zoomBy(2, ...locate(event));
  svg.onpointerdown = (event) => {
    drag = { start: locate(event), x: view.x, y: view.y, moved: false };
  };
  svg.onpointermove = (event) => {
    const [x, y] = locate(event);
    if (drag && event.buttons) {
      drag.moved ||= Math.hypot(x - drag.start[0], y - drag.start[1]) > 4;
      if (drag.moved) view.move(view.zoom, drag.x + x - drag.start[0], drag.y + y - drag.start[1]);
    } else {
      tooltip.textContent = view.nearest(x, y)?.name ?? "";
      svg.style.cursor = tooltip.textContent ? "pointer" : "";
    }
  };
  svg.onclick = (event) => {
    const node = view.nearest(...locate(event));
    if (!drag?.moved) node ? finder.select(node, false) : finder.clear();
    drag = null;
  };
}

document.querySelectorAll("figure").forEach(offerToSave);
const network = document.getElementById("figure-network");
if (network) {
  const nodes = readNodes();
  const view = new View(network, nodes);
  followPointer(view, new Finder(network, view, nodes));
}

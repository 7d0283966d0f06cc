// Draws the neighbourhood in #data. Users' text reaches the page only through textContent and the canvas.
const find = (selector) => document.querySelector(selector);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const data = JSON.parse(find("#data").textContent);
const byId = new Map(data.nodes.map((node) => [node.id, node]));
const layers = new Map(data.layers.map((layer, place) => [layer.name, { ...layer, place }]));
const links = data.edges.map(([from, to, layer, weight, rank], id) => ({ id, from, to, layer, weight, rank }));
const isCentre = (id) => data.centres.includes(id);
const shorten = (text) => ([...text].length > 40 ? [...text].slice(0, 39).join("") + "…" : text);

function drawnNode(node) {
  const [background, border] = data.kinds[node.kind] ?? data.kinds.word;
  const colours = { background: node.picture ? "#fff" : background, border: isCentre(node.id) ? "#1a1a1a" : border };
  const active = { ...colours, border: "#1a1a1a" };
  return {
    id: node.id,
    label: node.kind === "image" && node.picture ? undefined : shorten(node.label),
    shape: !node.picture ? "box" : node.kind === "image" ? "image" : "circularImage",
    image: node.picture,
    size: isCentre(node.id) ? 42 : 27,
    mass: isCentre(node.id) ? 6 : 1,
    ...(data.centres.length === 1 && isCentre(node.id) ? { x: 0, y: 0, fixed: true } : {}),
    color: { ...colours, hover: active, highlight: active },
    font: { size: isCentre(node.id) ? 26 : 18, face: "system-ui, sans-serif", strokeWidth: node.picture ? 5 : 0 },
  };
}

// An edge that leads outwards is a spoke. The others are faint, and pull only between the closest nodes.
function drawnEdge(link, spoke, parallel) {
  const colour = layers.get(link.layer).colour;
  const strength = 1 / Math.sqrt(link.rank);
  return {
    id: link.id,
    from: link.from,
    to: link.to,
    width: spoke ? 1 + 3 * strength : 1,
    physics: parallel === 0 && (spoke || link.rank <= 2),
    length: spoke ? 60 : 150,
    arrows: { to: { enabled: spoke, scaleFactor: 0.5 } },
    color: { color: colour, hover: colour, highlight: colour, opacity: spoke ? 0.9 : 0.2 },
    smooth: { enabled: parallel > 0, type: parallel % 2 ? "curvedCW" : "curvedCCW", roundness: 0.09 * Math.ceil(parallel / 2) },
  };
}

// How many steps each node lies from the centres, along the given links and within the radius.
function steps(chosen) {
  const found = new Map(data.centres.map((id) => [id, 0]));
  for (let step = 1; step <= Math.min(data.radius, data.nodes.length); step++) {
    for (const link of chosen) if (found.get(link.from) === step - 1 && !found.has(link.to)) found.set(link.to, step);
  }
  return found;
}

function draw() {
  const deepest = find("#rank").valueAsNumber;
  const chosen = links.filter((link) => layers.get(link.layer).box.checked && link.rank <= deepest);
  const depth = steps(chosen);
  const parallels = new Map();
  const drawn = [];
  for (const link of chosen.filter((link) => depth.has(link.from) && depth.has(link.to))) {
    const spoke = isCentre(link.from) || depth.get(link.to) > depth.get(link.from);
    if (!spoke && (!find("#among").checked || isCentre(link.to))) continue;
    const pair = `${link.from} ${link.to}`;
    parallels.set(pair, (parallels.get(pair) ?? -1) + 1);
    drawn.push(drawnEdge(link, spoke, parallels.get(pair)));
  }
  find("output").textContent = deepest;
  edges.clear();
  nodes.remove(nodes.getIds().filter((id) => !depth.has(id)));
  nodes.add(data.nodes.filter((node) => depth.has(node.id) && !nodes.get(node.id)).map(drawnNode));
  edges.add(drawn);
  network.setOptions({ physics: true });
  network.stabilize(400);
}

function fit() {
  network.fit({ maxZoomLevel: 1.1 });
  network.moveTo({ scale: 0.94 * network.getScale() });
}

function describe(id) {
  const node = byId.get(id);
  const lines = Object.entries(node.details).map(([key, value]) => make("p", { textContent: `${key}: ${value}` }));
  for (const link of links.filter((link) => link.to === id && isCentre(link.from))) {
    const text = `${link.layer}: rank ${link.rank} of ${byId.get(link.from).label}, weight ${link.weight}`;
    lines.push(make("p", { textContent: text, style: `border-left: 4px solid ${layers.get(link.layer).colour}; padding-left: 5px` }));
  }
  const picture = node.picture ? [make("img", { src: node.picture, alt: "" })] : [];
  find("aside").replaceChildren(make("h2", { textContent: node.label }), ...picture, ...lines);
  find("aside").hidden = false;
}

const nodes = new vis.DataSet();
const edges = new vis.DataSet();
const network = new vis.Network(find("#graph"), { nodes, edges }, {
  layout: { randomSeed: 1, improvedLayout: false },
  nodes: { borderWidth: 2, margin: 7, shapeProperties: { useBorderWithImage: true } },
  interaction: { hover: true },
  physics: {
    solver: "forceAtlas2Based",
    forceAtlas2Based: { gravitationalConstant: -70, springConstant: 0.06, avoidOverlap: 0.5 },
    stabilization: { fit: false },
  },
});
network.on("stabilizationIterationsDone", () => {
  network.setOptions({ physics: false });
  fit();
  document.body.dataset.drawn = nodes.length;
});
network.on("resize", fit);
network.on("hoverNode", (event) => describe(event.node));
network.on("selectNode", (event) => describe(event.nodes[0]));
for (const name of ["blurNode", "deselectNode"]) network.on(name, () => (find("aside").hidden = true));

document.title = `${data.title} · graphdsm`;
find("h1").textContent = data.title;
for (const layer of layers.values()) {
  layer.box = make("input", { type: "checkbox", checked: layer.on, style: `accent-color: ${layer.colour}` });
  const label = make("label", { title: layer.modality });
  label.append(layer.box, make("span", { textContent: layer.name, style: `border-color: ${layer.colour}` }));
  find("#layers").append(label);
}
find("#rank").value = find("#rank").max = links.reduce((most, link) => Math.max(most, link.rank), 1);
find("header").addEventListener("change", draw);
draw();

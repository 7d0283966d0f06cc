// An exported page answers the server's questions itself, as far as it holds the data.
const answers = JSON.parse(document.querySelector("#answers").textContent);
const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");

function placeOf(word) {
  const { nodes, centres } = answers.graph;
  const exact = nodes.findIndex((node) => node.key === (word ?? centres[0]));
  const place = exact >= 0 ? exact : nodes.findIndex((node) => folded(node.label) === folded(word));
  if (place < 0) throw new Error(`“${word}” is not on this page. \`graphdsm explore NET\` has every word.`);
  return place;
}

function around({ w, layers }) {
  const { graph } = answers;
  const centres = w ? [graph.nodes[placeOf(w)].key] : graph.centres;
  const leaving = graph.edges.filter(([source]) => centres.includes(graph.nodes[source].key));
  const available = answers.network.layers.map((x) => x.name).filter((name) => leaving.some((x) => x[2] === name));
  const choices = [layers?.split(",") ?? [], graph.layers, available];
  const usable = choices.map((names) => names.filter((name) => available.includes(name)));
  const isOwn = graph.centres.includes(centres[0]);
  return {
    ...graph,
    centres,
    available,
    layers: usable.find((names) => names.length) ?? [],
    radius: isOwn ? graph.radius : 1,
    partial: !isOwn,
  };
}

// For an edge whose evidence was left out, the page still knows the ranks and weights.
function why({ w, with: other }) {
  const places = (other ? [w, other] : [w]).map(placeOf);
  const nodes = places.map((place) => answers.graph.nodes[place]);
  const keys = (list) => JSON.stringify(list.map((node) => node.key));
  const found = answers.evidence.find((answer) => keys(answer.nodes) === keys(nodes));
  const edges = answers.graph.edges.filter(([source, target]) => source === places[0] && target === places[1]);
  const layers = edges.map(([, , layer, score, rank]) => ({ layer, score, rank, part: null }));
  return found ?? { nodes, layers, count: null, sentences: [], contexts: [], pictures: [], sounds: [], associations: [] };
}

export const embedded = answers && {
  network: () => answers.network,
  around,
  why,
  details: ({ w }) => ({ properties: answers.properties[placeOf(w)], translations: [] }),
  cypher: ({ w }) => ({ statements: answers.statements[placeOf(w)], cure: "Paste it into Neo4j Browser." }),
  suggestions: ({ q }) => ({
    nodes: answers.graph.nodes.filter((x) => folded(x.label).startsWith(folded(q))).slice(0, 8),
  }),
  picture: (name) =>
    Object.hasOwn(answers.pictures, name) ? `data:image/jpeg;base64,${answers.pictures[name]}` : null,
  sound: (name) => (Object.hasOwn(answers.sounds, name) ? `data:audio/mpeg;base64,${answers.sounds[name]}` : null),
};

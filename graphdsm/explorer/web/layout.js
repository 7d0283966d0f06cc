// Places for nodes. `scatter` works in the square from -1 to 1, and `separate` in pixels.

// Fruchterman and Reingold's forces. `ties` are [a, b, strength]. There is no chance in it, so a link gives one picture.
export function scatter(count, ties) {
  const points = Array.from({ length: count }, (_, i) => polar(i * 2.39996, Math.sqrt((i + 0.5) / count)));
  const [spacing, steps] = [1.4 / Math.sqrt(count), count > 300 ? 60 : 250];
  for (let step = 0; step < steps; step++) {
    const pushes = points.map(({ x, y }) => ({ x: -1.5 * x, y: -1.5 * y }));
    const repel = (a, b, force) => {
      const [dx, dy] = [(points[a].x - points[b].x) * force, (points[a].y - points[b].y) * force];
      pushes[a].x += dx;
      pushes[a].y += dy;
      pushes[b].x -= dx;
      pushes[b].y -= dy;
    };
    const squared = (a, b) => (points[a].x - points[b].x) ** 2 + (points[a].y - points[b].y) ** 2 + 1e-6;
    for (let a = 0; a < count; a++) for (let b = 0; b < a; b++) repel(a, b, spacing ** 2 / squared(a, b));
    for (const [a, b, strength] of ties) repel(a, b, (-strength * Math.sqrt(squared(a, b))) / spacing);
    const longest = 0.25 * (1 - step / steps);
    points.forEach((point, i) => {
      const share = Math.min(1, longest / (Math.hypot(pushes[i].x, pushes[i].y) + 1e-9));
      point.x += share * pushes[i].x;
      point.y += share * pushes[i].y;
    });
  }
  return stretched(stretched(points, "x"), "y");
}

// Half by value and half by rank, so that a few far points do not squeeze the others together.
function stretched(points, axis) {
  const sorted = points.toSorted((a, b) => a[axis] - b[axis]);
  const [least, most] = [sorted[0]?.[axis], sorted.at(-1)?.[axis]];
  sorted.forEach((point, rank) => {
    point[axis] = most > least ? (point[axis] - least) / (most - least) + rank / (sorted.length - 1) - 1 : 0;
  });
  return points;
}

export const polar = (angle, radius) => ({ x: radius * Math.cos(angle), y: radius * Math.sin(angle) });

// An order round a circle in which tied nodes stand side by side.
export function circularOrder(count, ties) {
  const angles = scatter(count, ties).map(({ x, y }) => Math.atan2(y, x));
  return [...angles.keys()].sort((a, b) => angles[a] - angles[b]);
}

// Push apart boxes ({ x, y, width, height, fixed }) that overlap, within the frame. Says whether that succeeded.
export function separate(boxes, width, height, gap) {
  for (let round = 0; round < (boxes.length > 300 ? 40 : 300); round++) {
    let overlaps = 0;
    for (const box of boxes) {
      box.x = Math.max(box.width / 2 + gap, Math.min(width - box.width / 2 - gap, box.x));
      box.y = Math.max(box.height / 2 + gap, Math.min(height - box.height / 2 - gap, box.y));
    }
    for (let i = 0; i < boxes.length; i++) for (let j = 0; j < i; j++) overlaps += pushApart(boxes[i], boxes[j], gap);
    if (!overlaps) return true;
  }
  return false;
}

function pushApart(a, b, gap) {
  const [dx, dy] = [a.x - b.x || 0.1, a.y - b.y || 0.1];
  const across = (a.width + b.width) / 2 + gap - Math.abs(dx);
  const down = (a.height + b.height) / 2 + gap - Math.abs(dy);
  if (across <= 0 || down <= 0) return false;
  const distance = Math.hypot(dx, dy);
  const depth = a.round && b.round ? (a.width + b.width) / 2 + gap - distance : Math.min(across, down);
  if (depth <= 1) return false;
  // Moving along the line between the centres lets boxes slide past each other.
  const step = (0.55 * depth) / distance;
  for (const [box, sign] of [
    [a, 1],
    [b, -1],
  ]) {
    if (box.fixed) continue;
    box.x += sign * step * dx;
    box.y += sign * step * dy;
  }
  return true;
}

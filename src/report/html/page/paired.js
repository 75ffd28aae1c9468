// The paired difference of two models, worked out as `mirtle versus` does (versus/gap.rs and means.rs).

/** The variance is at least that of this many changed answers. */
const FEWEST_CHANGES = 5;
const LEVEL = 0.05;
const sum = (values, of) => values.reduce((total, value) => total + of(value), 0);

/** The two-sided tail of Student's t. With t = sqrt(freedom) tan(a), its density is cos(a)^(freedom - 1). */
function tail(t, freedom) {
  const end = Math.min(Math.PI / 2, 9 / Math.sqrt(freedom));
  const area = (from) => {
    const step = (end - from) / 200;
    let total = 0;
    for (let k = 0.5; k < 200; k++) total += Math.cos(from + k * step) ** (freedom - 1);
    return total * step;
  };
  return area(Math.min(end, Math.atan(Math.abs(t) / Math.sqrt(freedom)))) / area(0);
}

function criticalT(freedom) {
  let [low, high] = [1.9, 13];
  while (high - low > 1e-4) {
    const middle = (low + high) / 2;
    if (tail(middle, freedom) > LEVEL) low = middle;
    else high = middle;
  }
  return low;
}

/** The mean change over `pairs`, with the cluster variance and degrees of freedom of Bell and McCaffrey (2002). */
function gap(pairs) {
  const byCluster = new Map();
  for (const { cluster, own, other } of pairs) {
    const [size, total] = byCluster.get(cluster) ?? [0, 0];
    byCluster.set(cluster, [size + 1, total + own - other]);
  }
  const [n, clusters] = [pairs.length, [...byCluster.values()]];
  const [own, other] = ["own", "other"].map((side) => sum(pairs, (pair) => pair[side]) / n);
  const result = { n, own, other, value: own - other, low: NaN, high: NaN, p: NaN };
  if (clusters.length < 2) return result;
  const inflated = (size) => n / (n - size);
  const variance = sum(clusters, ([size, total]) => inflated(size) * (total - size * result.value) ** 2) / n ** 2;
  const [first, second] = [1, 2].map((power) => sum(clusters, ([size]) => (inflated(size) * size ** 2) ** power));
  const freedom = n ** 2 / (sum(clusters, ([size]) => size ** 2) + (first ** 2 - second) / n ** 2);
  const span = pairs.reduce((widest, pair) => Math.max(widest, pair.span), 1);
  const typical = sum(clusters, ([, total]) => total ** 2) / sum(clusters, ([, total]) => Math.abs(total)) || span;
  const se = Math.sqrt(Math.max(variance, FEWEST_CHANGES * (typical / n) ** 2));
  const half = criticalT(freedom) * se;
  return { ...result, low: result.value - half, high: result.value + half, p: tail(result.value / se, freedom) };
}

/** Settles a family of gaps by Holm's (1979) method. */
function judge(gaps) {
  const tested = gaps.filter(({ p }) => !Number.isNaN(p)).sort((a, b) => a.p - b.p);
  tested.every((one, rank) => (one.real = one.p * (tested.length - rank) < LEVEL));
  return gaps;
}

/** One model less another: on all items, then on each benchmark. Null unless the page holds all their answers. */
function differences(model, baseline) {
  const [a, b] = [model, baseline].map((m) => data.answers.models.indexOf(m));
  if (a < 0 || b < 0 || !data.whole || data.answers.packed.includes("")) return null;
  const pairs = new Map(benchmarks.map((name) => [name, []]));
  let rounded = false;
  for (const item of items) {
    const answers = answersTo(item);
    const [own, other] = [answers.score(a), answers.score(b)];
    if (Number.isNaN(own + other)) continue;
    rounded ||= answers.rounded;
    const cluster = data.clusters?.[item.index] ?? item.index;
    pairs.get(item.benchmark).push({ cluster, own, other, span: answers.high - answers.low });
  }
  const each = benchmarks.length > 1 ? [...pairs].map(([name, some]) => ({ name, ...gap(some) })) : [];
  return { rounded, gaps: [...judge([{ name: "All items", ...gap([...pairs.values()].flat()) }]), ...judge(each)] };
}

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { osmPbfOf } from "tsdbt/publishers";
import { expect, test } from "vitest";
import { cleanUpLater, sharedPath, sharedTest } from "../../framework/testing/index.ts";
import { parcelPublisher } from "../samples/parcels/publisher.ts";
import { sampleProject } from "../testing/sample-project.ts";
import { Network } from "../web/bikes/network.ts";
import { HELSINKI, networkCommands, randomPairs, serveOsmAlone } from "./osm-network.ts";

async function build(project, pbf, vars?, bikeways?) {
  const server = await serveOsmAlone(project.dir, pbf, bikeways);
  cleanUpLater(() => server.close());
  project.env.OSM_URL = `${server.url}/city.osm.pbf`;
  for (const command of networkCommands(vars)) await project.succeed(...command);
  return new Network(JSON.parse(project.read("exports/bikes/network.json"))[0]);
}

test("a street and the trail beside it do not take each other's bikeway", async () => {
  const kinds = ["shared", "trail", "protected"];
  // For each kind, a street and a cycleway 9 m north of it.
  const nodes = Array.from({ length: 12 }, (_, at) => ({
    id: at + 1,
    lon: -87.7 + (at % 2) / 1000,
    lat: 41.9 + (at >> 2) / 100 + (at & 2 ? 0.00008 : 0),
  }));
  const ways = Array.from({ length: 6 }, (_, at) => ({
    id: at + 1,
    refs: [2 * at + 1, 2 * at + 2],
    tags: { highway: at % 2 ? "cycleway" : "residential" },
  }));
  const bikeways = kinds.map(
    (kind, row) => `select '${kind}' as quality,
      {{ in_metres("'SRID=4326;LINESTRING(-87.7 41.9${row}, -87.699 41.9${row})'::geometry") }} as geom_m`,
  );
  const project = await sampleProject(parcelPublisher(0));
  await build(project, osmPbfOf({ nodes, ways }), {}, bikeways.join(" union all "));
  const edges = await project.query("select quality from bike_safety_weighted_edges order by osm_id");
  expect(edges.map(({ quality }) => quality)).toEqual(["shared", "trail", null, "trail", "protected", "protected"]);
});

test("ways are split where they share a node, and keep their one-way and access rules", async () => {
  const rules = {
    both: [{}, { oneway: "no" }, { oneway: "yes", "oneway:bicycle": "no" }, { oneway: "yes", cycleway: "opposite" }],
    along: [{ oneway: "yes" }, { junction: "roundabout" }, { "oneway:bicycle": "yes" }],
    against: [{ oneway: "-1" }],
    closed: [{ highway: "motorway" }, { highway: "footway" }, { bicycle: "no" }, { access: "private" }],
  };
  rules.both.push({ oneway: "yes", "cycleway:left:oneway": "-1" }, { highway: "footway", bicycle: "yes" });
  const ruled = Object.entries(rules).flatMap(([name, all]) => all.map((tags) => ({ ...tags, name })));
  // Node 23 is in the third row and the fourth column.
  const nodes = Array.from({ length: 250 }, (_, id) => ({
    id,
    lon: -87.7 + (id % 10) / 1000,
    lat: 41.9 + Math.floor(id / 10) / 1000,
  }));
  const ways = [
    { refs: [10, 11, 12, 13, 14], tags: { name: "plain" } },
    { refs: [3, 13, 23], tags: { name: "crossing" } },
    { refs: [1, 21], tags: { name: "bridge" } },
    { refs: [15, 16, 17, 18], tags: { name: "protected", cycleway: "track" } },
    ...ruled.map((tags, row) => ({ refs: [40 + 10 * row, 41 + 10 * row], tags })),
  ].map(({ refs, tags }, index) => ({ id: index + 1, refs, tags: { highway: "residential", ...tags } }));
  const project = await sampleProject(parcelPublisher(0));
  await build(project, osmPbfOf({ nodes, ways }));

  const edges = await project.query(`select name, source::int, target::int, st_npoints(geom) as points, length_m, cost,
    reverse_cost from bike_safety_weighted_edges order by edge_id`);
  expect(edges.slice(0, 6).map(({ name, source, target, points }) => [name, source, target, points])).toEqual([
    ["plain", 10, 13, 4],
    ["plain", 13, 14, 2],
    ["crossing", 3, 13, 2],
    ["crossing", 13, 23, 2],
    ["bridge", 1, 21, 2],
    ["protected", 15, 18, 4],
  ]);
  expect(edges[0].cost).toBe(edges[0].length_m);
  expect(edges[5].cost).toBeCloseTo(0.6 * edges[0].cost, 1);
  const directions = ({ cost, reverse_cost }) => (cost < 0 ? "against" : reverse_cost < 0 ? "along" : "both");
  expect(edges.slice(6).map(directions)).toEqual(ruled.map(({ name }) => name).filter((name) => name !== "closed"));
});

sharedTest("on Helsinki's streets, route costs equal pgRouting's for 100 random pairs", async ({ skip }) => {
  const project = await sampleProject(parcelPublisher(0));
  const offered = await project.query("select from pg_available_extensions where name = 'pgrouting'");
  skip(offered.length === 0 && !process.env.CI, "needs pgRouting");
  const network = await build(project, readFileSync(sharedPath("data/osm/helsinki.osm.pbf")), HELSINKI);
  await project.query("create extension pgrouting");
  const junctions = await project.query(`select distinct on (node) node, st_x(point) as x, st_y(point) as y
    from bike_safety_weighted_edges, lateral (values (source, st_startpoint(geom)), (target, st_endpoint(geom))) as ends (node, point)
    order by node`);
  // Pairs as clicks give them, which always have a route; then any junctions, some of which have none.
  const anyPairs = randomPairs(junctions.length);
  const clicked = anyPairs.map((pair) =>
    pair.map((at) => network.nearest([junctions[at].x, junctions[at].y]).junction),
  );
  const pairs = [...clicked, ...anyPairs].filter(([from, to]) => from !== to);
  const costs = {
    safer: "cost, reverse_cost",
    shortest: "sign(cost) * length_m as cost, sign(reverse_cost) * length_m as reverse_cost",
  };
  for (const [goal, columns] of Object.entries(costs)) {
    const theirs = await project.query(
      `select (select agg_cost from pgr_dijkstraCost($1::text, a, b)) as cost from unnest($2::bigint[], $3::bigint[]) as pair (a, b)`,
      [
        `select edge_id as id, source, target, ${columns} from bike_safety_weighted_edges`,
        ...[0, 1].map((end) => pairs.map((pair) => junctions[pair[end]].node)),
      ],
    );
    expect(theirs.slice(0, 100).filter(({ cost }) => cost > 0)).toHaveLength(100);
    expect(pairs.map(([from, to]) => network.route(from, to, goal)?.cost ?? null)).toEqual(
      theirs.map(({ cost }) => (cost === null ? null : expect.closeTo(cost, 6))),
    );
  }
  const detours = clicked.filter(
    ([from, to]) => network.route(from, to, "safer").lengthM > network.route(from, to, "shortest").lengthM + 1,
  );
  expect(detours.length).toBeGreaterThan(10);
});

test("any network's routes cost what relaxing every edge again and again gives", () => {
  const junction = fc.nat(7);
  const cost = fc.integer({ min: -1, max: 4 });
  const edge = fc.record({ source: junction, target: junction, cost, reverse_cost: cost });
  const check = (edges) => {
    const list = (key) => edges.map((each) => each[key] ?? 1);
    const keys = ["source", "target", "cost", "reverse_cost", "length_m", "crash_score", "is_bikeway"];
    const network = new Network({
      ...Object.fromEntries(keys.map((key) => [key, list(key)])),
      polyline: edges.map(() => "????"),
    });
    const best = Array.from({ length: network.junctionCount }, (_, at) => (at === 0 ? 0 : Infinity));
    for (const { source, target, cost, reverse_cost } of best.flatMap(() => edges)) {
      if (cost >= 0) best[target] = Math.min(best[target], best[source] + cost);
      if (reverse_cost >= 0) best[source] = Math.min(best[source], best[target] + reverse_cost);
    }
    expect(best.map((_, to) => network.route(0, to, "safer")?.cost ?? Infinity)).toEqual(best);
  };
  fc.assert(fc.property(fc.array(edge, { minLength: 1, maxLength: 20 }), check), { seed: 8 });
});

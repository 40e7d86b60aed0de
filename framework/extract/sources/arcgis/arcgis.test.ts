import { describe, expect, test } from "vitest";
import { cleanUpLater, createProject, eventually } from "../../../testing/index.ts";
import { arcgisError, arcgisPublisher, faultFor, htmlReply, jsonReply } from "../../../testing/publishers/index.ts";
import { serveLoopback } from "../../../testing/publishers/index.ts";

const PATH = "/arcgis/rest/services/Lots/FeatureServer/0";
const field = (name, type, more = {}) => ({ name, type: `esriFieldType${type}`, ...more });
const square = (x, y, size) => [
  [x, y],
  [x, y + size],
  [x + size, y + size],
  [x + size, y],
  [x, y],
];

/** Ids have gaps, one of them vast. */
const idAt = (index) => 3 * index + (index < 50 ? 7 : 9_000_000);

function lots(more = {}) {
  return {
    fields: [field("FID", "OID"), field("PIN", "String"), field("OwnerName", "String"), field("Shape", "Geometry")],
    geometryType: "esriGeometryPolygon",
    spatialReference: { wkid: 102748, latestWkid: 2285 },
    count: 95,
    pageLimit: 10,
    lastEditDate: 1_700_000_000_000,
    featureAt: (index) => ({
      attributes: { FID: idAt(index), PIN: `p${index}`, OwnerName: "private" },
      geometry: { rings: [square(index * 10, 0, 10)] },
    }),
    ...more,
  };
}

async function setUp(layer, settings = {}, options = {}) {
  const server = await serveLoopback([options.first ?? (() => {}), arcgisPublisher({ [PATH]: layer })], options);
  cleanUpLater(() => server.close());
  const extract = { type: "arcgis", url: server.url + PATH, retries: 1, ...settings };
  const sources = [{ name: "county", schema: "raw", tables: [{ name: "lots", extract }] }];
  const project = await createProject({ "manifest.yml": JSON.stringify({ name: "demo", sources }) }, { postgis: true });
  return { server, project, extract: (...args) => project.runInProcess("extract", ...args) };
}

async function expectEveryLot({ project, extract }) {
  const { code, output } = await extract();
  expect(code, output).toBe(0);
  const rows = await project.query("select pin, st_xmin(geom) as x from raw.lots order by fid");
  expect(rows).toEqual(Array.from({ length: 95 }, (_, index) => ({ pin: `p${index}`, x: index * 10 })));
}

async function expectRefusal({ project, extract }, ...words) {
  const { code, output } = await extract();
  for (const word of words) expect(output).toContain(word);
  expect(code).toBe(1);
  expect(await project.query("select to_regclass('raw.lots') as found")).toEqual([{ found: null }]);
  return output;
}

const isPage = ({ parameters }) => /FID >=? \d/.test(parameters.get("where") ?? "") && !parameters.has("returnIdsOnly");
const isIdList = ({ parameters }) => parameters.has("returnIdsOnly");
const changeBody = (change) => (_request, reply) => jsonReply(change(JSON.parse(reply.body)));

describe("paging", () => {
  test("reads ranges of ids, four at a time, in the layer's own system and with no offsets", async () => {
    // No page is answered until four are asked for.
    let asked = 0;
    const first = async (request) => {
      if (!isPage(request)) return;
      asked++;
      await eventually(() => asked >= 4);
    };
    const setup = await setUp(lots(), {}, { first });
    await expectEveryLot(setup);
    const { server, project } = setup;
    expect(server.peakConcurrency).toBe(4);
    expect(server.requests.filter(isPage)).toHaveLength(10);
    expect(server.requests.some(({ parameters }) => parameters.has("resultOffset") || parameters.has("outSR"))).toBe(
      false,
    );
    expect(await project.query("select distinct st_srid(geom) as srid from raw.lots")).toEqual([{ srid: 2285 }]);
  });

  test.each([
    ["gives fewer rows a page than it advertises", { pageLimit: 7, metadata: { maxRecordCount: 40 } }],
    ["is too old to page, and cuts pages in no order", { legacy: true, pageLimit: 13 }],
    ["caps its list of ids", { idLimit: 30 }],
  ])("reads everything from a server that %s", async (_name, quirk) => expectEveryLot(await setUp(lots(quirk))));

  test("falls back to one page after another when ids cannot be listed", async () => {
    const fault = faultFor(Infinity, isIdList, () => arcgisError(400, "Unable to complete operation."));
    await expectEveryLot(await setUp(lots(), {}, { fault }));
  });

  test("keeps the rows of a joined layer that share an id across a page boundary", async () => {
    const featureAt = (index) => ({ attributes: { FID: Math.floor(index / 3), PIN: `p${index}` } });
    const { project, extract } = await setUp(lots({ featureAt }));
    expect((await extract()).code).toBe(0);
    expect(await project.query("select count(distinct pin)::int as n, count(*)::int as rows from raw.lots")).toEqual([
      { n: 95, rows: 95 },
    ]);
  });

  test("filters with `where`, and a sample lists no ids", async () => {
    const { project, server, extract } = await setUp(lots(), { where: "PIN <> 'p0'" });
    expect((await extract("--sample", "3")).code).toBe(0);
    expect(await project.query("select pin from raw.lots order by fid")).toEqual([
      { pin: "p1" },
      { pin: "p2" },
      { pin: "p3" },
    ]);
    expect(server.requests.some(isIdList)).toBe(false);
  });

  test("loads an empty layer", async () => {
    const { project, extract } = await setUp(lots({ count: 0 }));
    expect((await extract()).code).toBe(0);
    expect(await project.query("select geom from raw.lots")).toEqual([]);
  });

  test("pages a layer with no ids by its values, though rows that tie change places and a page is repeated", async () => {
    const layer = lots({ fields: [field("PIN", "String")] });
    let flips = 0;
    const first = () => {
      flips++;
    };
    // Rows tie in threes, and two of each three swap at every request.
    layer.featureAt = (index) => {
      const at = flips % 2 === 1 && index < 93 ? index + 2 - 2 * (index % 3) : index;
      return { attributes: { PIN: `p${Math.floor(at / 3)}` }, geometry: { rings: [square(at, 0, 1)] } };
    };
    const replies = [];
    const fault = ({ parameters }, reply) =>
      parameters.has("resultOffset") && replies.push(reply) === 3 ? replies[1] : undefined;
    const { project, extract } = await setUp(layer, {}, { first, fault });
    expect((await extract()).code).toBe(0);
    const rows = await project.query("select st_xmin(geom) as x from raw.lots order by x");
    expect(rows.map(({ x }) => x)).toEqual([...Array(95).keys()]);
  });

  test.each([{ legacy: true }, { featureAt: () => ({ attributes: { PIN: "same" } }) }])(
    "refuses a layer with no ids whose pages cannot be told apart: %o",
    async (more) => {
      await expectRefusal(await setUp(lots({ fields: [field("PIN", "String")], ...more })), "has no object id field");
    },
  );
});

describe("faults", () => {
  test.each([
    ["an error under status 200", () => arcgisError(400, "Unable to perform query")],
    ["HTML under status 200", () => htmlReply("Maintenance")],
    ["cut-off JSON", (_request, reply) => ({ ...reply, body: reply.body.slice(0, 200) })],
    ["a dropped connection", (_request, reply) => ({ ...reply, hangUp: true })],
    ["a demand to wait", () => arcgisError(429, "Too many requests.", ["Retry after 0 sec."])],
    ["an empty page", changeBody((page) => ({ ...page, features: [] }))],
    ["an empty page that claims more", changeBody((page) => ({ ...page, features: [], exceededTransferLimit: true }))],
    ["a page with a hole", changeBody((page) => ({ ...page, features: page.features.toSpliced(4, 1) }))],
    ["a page in reverse", changeBody((page) => ({ ...page, features: page.features.reverse() }))],
  ])("survives %s", async (_name, fault) =>
    expectEveryLot(await setUp(lots(), {}, { fault: faultFor(1, isPage, fault) })),
  );

  test("asks again for a repeated page, and publishes nothing if the server only ever repeats it", async () => {
    let first;
    const repeat = (_request, reply) => (first ??= reply);
    await expectEveryLot(await setUp(lots(), {}, { fault: faultFor(2, isPage, repeat) }));
    await expectRefusal(await setUp(lots(), {}, { fault: faultFor(Infinity, isPage, repeat) }), "not asked for");
  });

  test("publishes nothing when the count and the ids disagree", async () => {
    const fault = faultFor(
      Infinity,
      ({ parameters }) => parameters.has("returnCountOnly"),
      () => jsonReply({ count: 96 }),
    );
    await expectRefusal(await setUp(lots(), {}, { fault }), "counts 96 features but lists 95");
  });

  test("starts again when the layer is republished under new ids during the read", async () => {
    const layer = lots();
    const republish = () => {
      const { featureAt } = lots();
      layer.lastEditDate += 1000;
      layer.featureAt = (index) => ({ ...featureAt(index), attributes: { FID: 1e8 + index, PIN: `p${index}` } });
    };
    await expectEveryLot(await setUp(layer, {}, { fault: faultFor(1, isPage, republish) }));
  });

  test("resumes after the pages that it has, if the layer has not changed", async () => {
    const isLate = (request) => isPage(request) && request.parameters.get("where").includes(`>= ${idAt(80)}`);
    const setup = await setUp(lots(), {}, { fault: faultFor(Infinity, isLate, () => arcgisError(500, "Down")) });
    await expectRefusal(setup, "Down");
    setup.server.fault = undefined;
    setup.server.requests.length = 0;
    await expectEveryLot(setup);
    expect(setup.server.requests.filter(isPage)).toHaveLength(2);
  });

  test("does not retry an error that names its cause", async () => {
    const setup = await setUp(lots(), { where: "NOPE = 1", retries: 5 });
    await expectRefusal(setup, "'where' parameter is invalid");
    expect(setup.server.requests.filter(({ parameters }) => parameters.has("returnCountOnly"))).toHaveLength(1);
  });

  test("names the feature whose shape is malformed", async () => {
    const featureAt = (index) => ({
      attributes: { FID: index + 1 },
      geometry: { rings: index === 4 ? [[["x"]]] : [] },
    });
    await expectRefusal(await setUp(lots({ featureAt })), "The shape of FID 5");
  });

  test("lists the layers when given a service's root", async () => {
    const fault = () => jsonReply({ currentVersion: 11, layers: [{ id: 3, name: "Tax lots" }] });
    await expectRefusal(await setUp(lots(), {}, { fault }), "not a feature layer", "3: Tax lots");
  });
});

describe("requests", () => {
  test("sends a token, and never shows it", async () => {
    await expectEveryLot(await setUp(lots({ token: "s3cret-token" }), { token: "s3cret-token" }));
    await expectRefusal(await setUp(lots({ token: "right" })), "Token Required", "env_var");
    const output = await expectRefusal(
      await setUp(lots({ token: "right" }), { token: "s3cret-token" }),
      "Invalid token",
    );
    expect(output).not.toContain("s3cret-token");
  });

  test("never asks for an excluded field", async () => {
    const bodies = [];
    const setup = await setUp(
      lots(),
      { exclude: ["owner*"] },
      { fault: (_request, reply) => void bodies.push(reply.body) },
    );
    await expectEveryLot(setup);
    expect(bodies.join()).toContain("p94");
    expect(bodies.join()).not.toContain("private");
  });

  test("posts a query that is too long for a URL", async () => {
    const wide = Array.from({ length: 120 }, (_, index) => field(`a_rather_long_field_name_${index}`, "Integer"));
    const setup = await setUp(lots({ fields: [...lots().fields, ...wide] }), { exclude: ["ownername"] });
    await expectEveryLot(setup);
    expect(new Set(setup.server.requests.filter(isPage).map((request) => request.method))).toEqual(new Set(["POST"]));
  });

  test("renumbered object ids are no change of a record", async () => {
    const layer = lots();
    const { project, extract } = await setUp(layer, { key: ["pin"] });
    await extract();
    layer.lastEditDate += 1000;
    layer.featureAt = (index) => {
      const { attributes, geometry } = lots().featureAt(index);
      return { attributes: { ...attributes, FID: index + 1, ...(index === 3 && { OwnerName: "new" }) }, geometry };
    };
    expect((await extract()).code).toBe(0);
    expect(await project.query("select pin from raw.lots where _valid_to is not null")).toEqual([{ pin: "p3" }]);
  });
});

describe("values", () => {
  test("reads every field type of a table", async () => {
    const cases = [
      ["OID", 1, "1"],
      ["SmallInteger", -3, "-3"],
      ["Integer", 70000, "70000"],
      ["BigInteger", "BIG", "9007199254740993"],
      ["Single", 1.5, "1.5"],
      ["Double", 0.1234567890123456, "0.1234567890123456"],
      ["String", ' 12345678901234567 "é"\n', ' 12345678901234567 "é"\n'],
      ["XML", "<a/>", "<a/>"],
      ["GUID", "{478A59A5-65DB-47A0-84F2-685C611B2BB0}", "478a59a5-65db-47a0-84f2-685c611b2bb0"],
      ["GlobalID", "", null],
      ["Blob", "AQI=", "\\x0102"],
      ["Date", -2209161600001, "1899-12-29 23:59:59.999+00"],
      ["DateOnly", "2024-02-29", "2024-02-29"],
      ["TimeOnly", "13:05:09", "13:05:09"],
      ["TimestampOffset", "2024-01-01T10:00:00-08:00", "2024-01-01 18:00:00+00"],
    ];
    const attributes = Object.fromEntries(cases.map(([type, value]) => [`t.${type}`, value]));
    const layer = {
      fields: cases.map(([type]) => field(`t.${type}`, type)),
      count: 1,
      featureAt: () => ({ attributes }),
    };
    const fault = (_request, reply) => ({ ...reply, body: reply.body.replace('"BIG"', "9007199254740993") });
    const { project, extract } = await setUp(layer, {}, { fault });
    const { code, output } = await extract();
    expect(code, output).toBe(0);
    const columns = cases.map(([type]) => `t_${type}`).join();
    const results = await (await project.connect()).execute(`set timezone = 'UTC'; select ${columns} from raw.lots`);
    expect(results.at(-1).rows).toEqual([cases.map(([, , expected]) => expected)]);
  });

  test("keeps dates of an unknown zone as local times", async () => {
    const featureAt = () => ({ attributes: { FID: 1, At: 86_400_000 } });
    const fields = [field("FID", "OID"), field("At", "Date")];
    const { project, server, extract } = await setUp({
      fields,
      count: 1,
      featureAt,
      metadata: { datesInUnknownTimezone: true },
    });
    await extract();
    expect(await project.query("select at::text from raw.lots")).toEqual([{ at: "1970-01-02 00:00:00" }]);
    expect(server.requests.find(isPage).parameters.get("timeReferenceUnknownClient")).toBe("true");
  });

  test("gives holes to the shell that contains them, in any order, and keeps features with no shape", async () => {
    const shapes = [
      { rings: [square(102, 2, 2).reverse(), square(0, 0, 10), square(100, 0, 10)] },
      null,
      { rings: [] },
    ];
    const featureAt = (index) => ({ attributes: { FID: index }, geometry: shapes[index] });
    const { project, extract } = await setUp(lots({ count: 3, featureAt }));
    await extract();
    expect(
      await project.query("select st_area(geom) as area, st_isvalid(geom) as valid from raw.lots order by fid"),
    ).toEqual([
      { area: 196, valid: true },
      { area: null, valid: null },
      { area: 0, valid: true },
    ]);
  });

  test("takes a third number as M when the layer has M alone", async () => {
    const featureAt = () => ({
      attributes: { FID: 1 },
      geometry: {
        paths: [
          [
            [0, 0, 5],
            [1, 1, 6],
          ],
        ],
      },
    });
    const layer = lots({ count: 1, featureAt, geometryType: "esriGeometryPolyline", metadata: { hasM: true } });
    const { project, extract } = await setUp(layer);
    await extract();
    expect(await project.query("select st_astext(geom) as wkt from raw.lots")).toEqual([
      { wkt: "MULTILINESTRING M ((0 0 5,1 1 6))" },
    ]);
  });

  test("asks for `srid` when the system is custom, and refuses one that contradicts the publisher", async () => {
    const custom = lots({ spatialReference: { wkt: 'PROJCS["County grid"]' } });
    await expectRefusal(await setUp(custom), "no known EPSG code", "Add `srid:`");
    await expectEveryLot(await setUp(custom, { srid: 2926 }));
    await expectRefusal(await setUp(lots(), { srid: 4326 }), "publishes in EPSG:2285");
  });
});

import { expect, test } from "vitest";
import { createHttp } from "../extract/http/client.ts";
import { createInvocation } from "../invocation.ts";
import { cleanUpLater } from "../testing/index.ts";
import { jsonReply, serveLoopback } from "../testing/publishers/index.ts";
import { datasetAt } from "./dataset-url.ts";

const offline = undefined;
const SOCRATA = { type: "socrata", url: "https://data.example.org", dataset: "hgdw-64h3" };
const LAYER = "https://example.org/arcgis/rest/services/Lots/FeatureServer/2";

test.each([
  ["https://data.example.org/Transportation/Bike-Racks/hgdw-64h3", SOCRATA],
  ["https://data.example.org/Transportation/Bike-Racks/hgdw-64h3/about_data#top", SOCRATA],
  ["https://data.example.org/Open-Data/city-park/hgdw-64h3/", SOCRATA],
  ["https://data.example.org/d/hgdw-64h3", SOCRATA],
  ["https://data.example.org/resource/hgdw-64h3.json?$limit=5", SOCRATA],
  ["https://data.example.org/api/views/hgdw-64h3/rows.csv?accessType=DOWNLOAD", SOCRATA],
  ["https://data.example.org/api/v3/views/hgdw-64h3/query.json", SOCRATA],
  ["https://dev.socrata.com/foundry/data.example.org/hgdw-64h3", SOCRATA],
  [`${LAYER}/`, { type: "arcgis", url: LAYER }],
  [`${LAYER}/query?outFields=*&where=1%3D1&f=geojson`, { type: "arcgis", url: LAYER }],
  [`${LAYER}/query?where=A%3D'{{x}}'`, { type: "arcgis", url: LAYER, where: "A='{{ '{' }}{x}}'" }],
  [
    "https://example.org/open-data/city-park.csv.gz?v={{x}}",
    { type: "file", url: "https://example.org/open-data/city-park.csv.gz?v=%7B%7Bx}}" },
  ],
  [
    "https://example.org/downloads/data?format=geojson",
    { type: "file", url: "https://example.org/downloads/data?format=geojson", format: "geojson" },
  ],
  ["data/tracts.zip", { type: "file", path: "data/tracts.zip" }],
])("recognizes %s", async (url, extract) => expect((await datasetAt(url, offline)).extract).toEqual(extract));

test.each([
  ["https://example.org/about", "is not the address"],
  ["ftp://example.org/a.csv", "is not the address"],
  [`${LAYER}?token=abc`, "a secret"],
  ["https://me:pw@example.org/a.csv", "a password"],
])("refuses %s", (url, message) => expect(datasetAt(url, offline)).rejects.toThrow(message));

test("follows an ArcGIS page to its layer, and asks which if a service has several", async () => {
  const id = "84baed491de44f539889f2af178ad85c";
  const server = await serveLoopback(({ path }) =>
    jsonReply(
      {
        [`/sharing/rest/content/items/${id}`]: { url: `${server.url}/One/FeatureServer` },
        [`/api/v3/datasets/${id}_2`]: { data: { attributes: { url: LAYER } } },
        "/api/v3/datasets": { data: [{ attributes: { url: LAYER } }] },
        "/One/FeatureServer": { layers: [{ id: 4, name: "Lots" }] },
        "/Two/MapServer": { layers: [{ id: 0, name: "Lots" }], tables: [{ id: 1, name: "Codes" }] },
      }[path],
    ),
  );
  const http = createHttp(createInvocation({ command: "test", projectDir: "." }));
  cleanUpLater(() => Promise.all([server.close(), http.close()]));
  const layerOf = async (path) => (await datasetAt(server.url + path, http)).extract.url;
  expect(await layerOf(`/home/item.html?id=${id}`)).toBe(`${server.url}/One/FeatureServer/4`);
  expect(await layerOf(`/datasets/${id}_2/about`)).toBe(LAYER);
  expect(await layerOf("/datasets/city::tax-lots/explore")).toBe(LAYER);
  await expect(layerOf("/Two/MapServer")).rejects.toThrow("has 2 layers");
});

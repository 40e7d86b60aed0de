import { defineModel } from "tsdbt";
import { closeGeocoder, geocode, openGeocoder } from "./tiger-geocoder.ts";

/** One row per normalized address that a source has ever named. Each run writes only the rows that are new or stale. */
export default defineModel({
  refs: ["int_source_addresses", "int_tiger_address_ranges"],
  vars: { chicago_geocode_threshold: 9, chicago_geocode_batch: 200 },
  config: { materialized: "incremental", unique_key: "address", full_refresh: false },
  resumable: true,
  columns: {
    address: "text",
    status: "text",
    reason: "text",
    source: "text",
    rating: "integer",
    normalized_input: "text",
    matched_address: "text",
    tiger_vintage: "integer",
    rating_threshold: "integer",
    geocoded_at: "timestamp with time zone",
    geom: { type: "geometry", geometryType: "Point", srid: 4326 },
  },
  async run(context) {
    const { ref, query, execute, output, existing, checkpoint, vars, log } = context;
    const [addresses, ranges] = [ref("int_source_addresses"), ref("int_tiger_address_ranges")];
    const cache = existing ?? `(select * from ${output} limit 0)`;
    const threshold = vars.chicago_geocode_threshold;
    const [newest] = await query<{ vintage: number | null }>(`select max(vintage) as vintage from ${ranges}`);
    const vintage = newest?.vintage ?? null;

    // Of an interrupted run, only the geocoder's answers are worth keeping, and only while they are still wanted.
    await execute(
      `delete from ${output} where tiger_vintage is null or tiger_vintage is distinct from $1
      or address in (select address from ${addresses} where geom is not null)`,
      [vintage],
    );
    await execute(
      `insert into ${output} (address, status, source, geom)
      select given.address, 'source', given.source, given.geom
      from ${addresses} as given left join ${cache} as cached using (address)
      where given.geom is not null and (given.source, given.geom) is distinct from (cached.source, cached.geom)`,
    );
    const due = await query<{ address: string }>(
      `select address
      from ${addresses} as given full join ${cache} as cached using (address)
      where given.geom is null
        and (
          coalesce(cached.status, 'pending') = 'pending'
          or cached.tiger_vintage <> $1
          or (cached.rating <= cached.rating_threshold) <> (cached.rating <= $2)
        )
      except select address from ${output}
      order by address`,
      [vintage, threshold],
    ).then((rows) => rows.map(({ address }) => address));
    if (due.length === 0) return;

    const obstacle = vintage === null ? "There are no TIGER address ranges." : await openGeocoder(context, ranges);
    if (obstacle !== undefined) {
      // An earlier answer stays, with the vintage and threshold that it was given under.
      await execute(
        `insert into ${output} (address, status, reason)
        select address, 'pending', $2::text from unnest($1::text[]) as address left join ${cache} as cached using (address)
        where cached.status is null or (cached.status = 'pending' and cached.reason <> $2)`,
        [due, obstacle],
      );
      return log(`${due.length} addresses wait for the geocoder. ${obstacle}`);
    }
    const size = Math.max(1, vars.chicago_geocode_batch);
    for (let start = 0; start < due.length; start += size) {
      await geocode(context, due.slice(start, start + size), { vintage, threshold });
      await checkpoint();
      log(`geocoded ${Math.min(start + size, due.length)} of ${due.length} addresses`);
    }
    await closeGeocoder(context);
  },
});

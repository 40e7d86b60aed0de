version: 2
models:
  - name: geocoded_address_cache
    description: One row per normalized address that a source has ever named. It is kept through `--full-refresh`.
    data_tests:
      - rows_conserved:
          name: only_placed_addresses_have_a_point
          config: { where: "geom is not null" }
          arguments:
            inputs:
              - { relation: "ref('geocoded_address_cache')", where: "status in ('source', 'matched')" }
    columns:
      - name: address
        data_tests: [unique, not_null]
      - name: status
        description: "`source` if a source gave the point, `matched` or `unmatched` by the geocoder, or else `pending`."
        data_tests:
          - accepted_values: { arguments: { values: [source, matched, unmatched, pending] } }
      - name: reason
        description: Why the address has no point.
      - name: source
        description: The table that gave the point.
      - name: rating
        description: The geocoder's rating of its best candidate. Lower is better.
      - name: normalized_input
        description: The address as the geocoder got it.
      - name: rating_threshold
        description: The worst rating that counted as a match when this row was geocoded.
      - name: geom
        data_tests:
          - within_bounds: { arguments: { bounds: "{{ var('chicago_metro_bounds') }}" } }
  - name: int_source_addresses
    description: One row per normalized address that any source names now.
  - name: int_tiger_address_ranges
    description: One row per side of a street that has house numbers, in a city or village of the metro area.
  - name: int_osm_places
    description: One row per public OpenStreetMap amenity, shop or park in the city.
  - name: int_city_bikeways
    description: One row per bikeway that the city has built.
  - name: int_rideable_ways
    description: One row per OpenStreetMap way in the city on which one may ride.
  - name: int_bike_network_edges
    description: One row per stretch of a rideable way between two junctions.
  - name: int_city_rack_sites
    description: One row per point at which the city lists racks.

version: 2
models:
  - name: bike_crashes
    description: One row per crash that involved someone on a bike.
    columns:
      - name: crash_record_id
        data_tests: [unique, not_null]
      - name: crashed_at
        description: In Chicago's local time.
      - name: severity
        description: The worst injury to anyone in the crash. `fatal`, `serious`, `minor` or `none`.
      - name: location_source
        description: "`report` for the police's own coordinates, or `address` for the cache's."

  - name: bike_crash_hotspots
    description: One row per square of 250 m that had a bike crash.
    columns:
      - name: cell_id
        data_tests: [unique]
      - name: severity_score
        description: 10 for each fatal crash, 6 for a serious injury, 3 for a minor one and 1 for none.

  - name: bike_thefts
    description: One row per report of a stolen bike. A theft may be reported both to the police and to Bike Index.
    columns:
      - name: theft_id
        data_tests: [unique, not_null]

  - name: bike_theft_hotspots
    description: One row per cell of 0.01 degrees that had a theft.

  - name: bike_parking
    description: One row per place to park a bike, from the city and OpenStreetMap, without doubles.
    data_tests:
      - rows_conserved:
          name: every_city_rack_site_is_kept
          config: { where: "source <> 'osm'" }
          arguments: { inputs: ["ref('int_city_rack_sites')"] }
    columns:
      - name: parking_id
        data_tests: [unique, not_null]
      - name: racks
        description: How many racks the city lists there.
      - name: capacity
        description: How many bikes fit, by OpenStreetMap.

  - name: cycling_infrastructure
    description: One row per bikeway of the city's, and per OpenStreetMap way for what the city does not list.
    columns:
      - name: quality
        data_tests:
          - not_null
          - accepted_values: { arguments: { values: [trail, protected, greenway, buffered, painted, shared] } }

  - name: chicago_parks
    description: One row per public park in OpenStreetMap.
    columns:
      - name: geom
        data_tests: [valid_geometry]

  - name: cycling_points_of_interest
    description: One row per place in OpenStreetMap at which a cyclist may want to stop.

  - name: chicago_tract_profile
    description: One row per census tract in the city, with the newest ACS estimates and what happened in it.
    columns:
      - name: geoid
        data_tests: [unique, not_null]
      - name: acs_vintage
        description: Null if the survey has no such tract, as when the two vintages are of different censuses.
        data_tests:
          - not_null: { config: { severity: warn } }

  - name: community_area_cycling
    description: One row per community area, with the racks, bike crashes and thefts that lie in it.
    data_tests:
      - rows_conserved:
          name: every_community_area_is_counted
          arguments: { inputs: ["ref('stg_chicago__community_areas')"] }
    columns:
      - name: area_number
        data_tests: [unique, not_null]
      - name: thefts
        description: Bike Index rounds places to about a kilometre, so a theft near a border may count next door.

  - name: bike_safety_weighted_edges
    description: One row per edge of the bike network, with costs as pgRouting takes them.
    data_tests:
      - rows_conserved:
          name: every_edge_can_be_ridden
          config: { where: "greatest(cost, reverse_cost) >= 0" }
          arguments: { inputs: ["ref('int_bike_network_edges')"] }
    columns:
      - name: source
        description: The OpenStreetMap node at which it starts.
      - name: crash_score
        description: Its share of the severity weights of the crashes within 20 m, over the newest five years.
      - name: cost
        description: In metres of an ordinary street without crashes. -1 if it may not be ridden from source to target.

  - name: bike_map_network
    description: One row, with the network as parallel lists for the browser.
  - name: bike_map_ground
    description: One row per shape that the bike map draws in place of a basemap.
  - name: bike_map_summary
    description: One row, with what the bike map says of its data.

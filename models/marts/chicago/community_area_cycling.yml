version: 2
models:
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
      - name: geom
        data_tests:
          - srid: { arguments: { srid: 4326 } }

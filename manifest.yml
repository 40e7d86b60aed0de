# This project reads the real public services. `npm run demo` points the *_URL variables at generated samples instead.
name: open_data

models:
  open_data:
    staging: { +materialized: view }
    marts: { +materialized: table }

sources:
  - name: chicago
    description: The City of Chicago's data portal.
    schema: raw
    tables:
      # The city gives racks no lasting id, so each load replaces the table.
      - name: bike_racks
        extract:
          <<: &chicago_portal
            type: socrata
            url: "{{ env_var('CHICAGO_DATA_URL', 'https://data.cityofchicago.org') }}"
            app_token: "{{ env_var('SOCRATA_APP_TOKEN', '') }}"
          dataset: hgdw-64h3
      - name: traffic_crashes
        extract:
          <<: *chicago_portal
          dataset: 85ca-t3if
          key: [crash_record_id]
      - name: community_areas
        extract:
          <<: *chicago_portal
          dataset: igwz-8jzy
          key: [area_numbe]

  - name: bike_index
    description: A registry in which owners report stolen bikes.
    schema: raw
    tables:
      - name: thefts
        identifier: bike_index_thefts
        extract:
          type: custom
          module: project/extractors/bike-index.ts
          url: "{{ env_var('BIKE_INDEX_URL', 'https://bikeindex.org') }}"
          location: 41.84,-87.69
          distance_miles: 14
          key: [id]
          # Serial numbers and owners' own words are personal, and details cost a request for each bike.
          exclude: [serial, description, detail_*]

exports:
  - { name: community_area_cycling, model: community_area_cycling, format: geojson }
  - { name: bike_crashes, model: bike_crashes, format: parquet }

schedule:
  cron: "0 6 * * *"
  timezone: America/Chicago

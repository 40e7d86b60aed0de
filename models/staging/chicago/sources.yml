# The real public services. `npm run demo` points the *_URL variables at generated samples instead.
version: 2
sources:
  - name: chicago
    description: The City of Chicago's data portal.
    schema: raw
    tables:
      - name: traffic_crashes
        extract:
          <<: &chicago_portal
            type: socrata
            url: "{{ env_var('CHICAGO_DATA_URL', 'https://data.cityofchicago.org') }}"
            app_token: "{{ env_var('SOCRATA_APP_TOKEN', '') }}"
          dataset: 85ca-t3if
          key: [crash_record_id]
          incremental: true
      - name: crash_people
        extract: { <<: *chicago_portal, dataset: u6pd-qa9d, key: [person_id], incremental: true }
      - name: crash_vehicles
        extract: { <<: *chicago_portal, dataset: 68nd-jvt3, key: [crash_unit_id], incremental: true }
      - name: crimes
        extract: { <<: *chicago_portal, dataset: ijzp-q8t2, key: [id], incremental: true }
      - name: arrests
        extract: { <<: *chicago_portal, dataset: dpt3-jri9, key: [cb_no], incremental: true }
      # The city gives racks and routes no lasting id, so their history follows where they are.
      - name: bike_racks
        extract: { <<: *chicago_portal, dataset: hgdw-64h3, key: [location, name] }
      - name: bike_routes
        extract: { <<: *chicago_portal, dataset: hvv9-38ut, key: [street, f_street, t_street] }
      - name: building_permits
        extract: { <<: *chicago_portal, dataset: ydr8-5enu, key: [permit_], incremental: true, exclude: [contact_*] }
      - name: food_inspections
        extract: { <<: *chicago_portal, dataset: 4ijn-s7e5, key: [inspection_id], incremental: true }
      - name: cta_ridership
        extract: { <<: *chicago_portal, dataset: 6iiy-9s97, key: [service_date] }
      - name: community_areas
        extract: { <<: *chicago_portal, dataset: igwz-8jzy, key: [area_numbe] }

  - name: cook_county
    description: Cook County's data portal.
    schema: raw
    tables:
      - name: parcel_sales
        identifier: cook_county_parcel_sales
        extract:
          <<: *chicago_portal
          url: "{{ env_var('COOK_COUNTY_DATA_URL', 'https://datacatalog.cookcountyil.gov') }}"
          dataset: wvhk-k5uv
          key: [row_id]
          exclude: [seller_name, buyer_name]

  - name: acs
    description: The American Community Survey's five-year estimates.
    schema: raw
    tables:
      - name: cook_tracts
        identifier: acs_cook_tracts
        extract:
          type: census
          url: "{{ env_var('CENSUS_API_URL', 'https://api.census.gov') }}"
          api_key: "{{ env_var('CENSUS_API_KEY') }}"
          vintage: 2023
          groups: [B01003, B08201, B08301, B19013]
          geography: tract
          within: { state: "17", county: "031" }
          key: [vintage, state, county, tract]

  # One vintage at a time. After a change of `vintage`, the earlier one stays in the history.
  - name: tiger
    description: The Census Bureau's TIGER/Line files.
    schema: raw
    tables:
      - name: illinois_places
        identifier: tiger_illinois_places
        extract:
          <<: &illinois
            type: tiger
            url: "{{ env_var('TIGER_URL', 'https://www2.census.gov/geo/tiger') }}"
            vintage: 2023
            state: "17"
          layer: place
          key: [geoid]
      - name: cook_tracts
        identifier: tiger_cook_tracts
        extract: { <<: *illinois, county: "031", layer: tract, key: [geoid] }
      - name: cook_roads
        identifier: tiger_cook_roads
        extract: { <<: *illinois, county: "031", layer: roads, key: [linearid] }
      - name: cook_edges
        identifier: tiger_cook_edges
        description: Lines between junctions, with the address range on each side of a street.
        extract: { <<: *illinois, county: "031", layer: edges, key: [tlid] }
      - name: cook_faces
        identifier: tiger_cook_faces
        description: The areas between edges. They tell which city a side of a street is in.
        extract: { <<: *illinois, county: "031", layer: faces, key: [tfid] }

  - name: osm
    description: OpenStreetMap, © its contributors, under the ODbL.
    schema: raw
    tables:
      - name: nodes
        identifier: osm_nodes
        extract:
          <<: &osm
            type: osm
            url: "{{ env_var('OSM_URL', 'https://download.geofabrik.de/north-america/us/illinois-latest.osm.pbf') }}"
            key: [osm_id]
          element: node
          tags: &stops
            amenity: [bicycle_parking, bicycle_rental, bicycle_repair_station, cafe, drinking_water, restaurant, toilets]
            shop: bicycle
      - name: ways
        identifier: osm_ways
        extract: { <<: *osm, element: way, tags: { <<: *stops, highway: "*", leisure: park } }
      - name: relations
        identifier: osm_relations
        extract: { <<: *osm, element: relation, tags: { leisure: park } }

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

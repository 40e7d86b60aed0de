# This project reads the real public services. `npm run demo` points the *_URL variables at generated samples instead.
name: open_data

vars:
  # Washington State Plane South, as the state's own layer. The parcel models take its units to be feet.
  parcel_srid: 2927
  # Illinois State Plane East, in metres. Bounds are west, south, east and north, in degrees.
  chicago_srid: 26971
  chicago_city_bounds: [-87.95, 41.63, -87.51, 42.04]
  chicago_metro_bounds: [-88.71, 41.2, -87.2, 42.5]
  # The worst rating of the TIGER geocoder that counts as a match. One wrong letter in a street's name costs 10.
  chicago_geocode_threshold: 9

models:
  open_data:
    philadelphia:
      +materialized: table
      +tags: philadelphia
      core: { +schema: core }
      derived: { +schema: derived }
      dashboard: { +schema: derived, +materialized: view }
    staging:
      +materialized: view
      chicago: { +tags: chicago }
    intermediate:
      +materialized: table
      chicago: { +tags: chicago }
    marts:
      +materialized: table
      chicago: { +tags: chicago }

sources:
  # One block a county, read by the extractor and by the models. docs/parcels.md explains the keys under `meta`.
  # Ids are null or repeated in these layers, so there is no `key` and each load replaces the table.
  - name: wa_counties
    description: Tax parcels, as each Washington county publishes them.
    schema: raw
    tables:
      - name: king
        identifier: king_parcels
        extract:
          type: arcgis
          url: "{{ env_var('KING_GIS_URL', 'https://services.arcgis.com/Ej0PsM5Aw677QF1W') }}/arcgis/rest/services/PARCEL_ADDRESS_PUB_AREA_3069/FeatureServer/0"
          exclude: [kctp_*]
        meta:
          fips: "033"
          srid: 2926
          fields:
            parcel_id: pin
            situs_address: addr_full
            sub_address: unit_num
            situs_city: ctyname
            situs_zip: trim(zip5::text) || coalesce('-' || nullif(trim(plus4::text), ''), '')
            county_land_use: preuse_code
            county_land_use_label: preuse_desc
            value_land: apprlndval
            value_building: appr_impr
            reported_acres: kca_acres
          meanings:
            value_land: appraised
            value_building: appraised
            situs_city: the incorporated city, so null outside one; the state gives the postal city
            is_active: assumed, since the layer has no status

      - name: pierce
        identifier: pierce_parcels
        extract:
          type: arcgis
          url: "{{ env_var('PIERCE_GIS_URL', 'https://services2.arcgis.com/1UvBaQ5y1ubjUPmd') }}/arcgis/rest/services/Tax_Parcels/FeatureServer/0"
          # These are the taxpayer's mailing address, though their names do not say so. The site has no city or ZIP.
          exclude: [delivery_address, city_state, zipcode]
        meta:
          fips: "053"
          srid: 2927
          record_key: [taxparcelunit, taxparcelunittype, taxparcellevel]
          fields:
            parcel_id: taxparcelnumber
            situs_address: site_address
            sub_address: taxparcelunit
            county_land_use: use_code
            county_land_use_label: landuse_description
            value_land: land_value
            value_building: improvement_value
            reported_acres: land_acres
            is_active: retireddate is null
            is_stacked: taxparcellevel::numeric <> 0
          meanings: { value_land: appraised, value_building: appraised }

      - name: snohomish
        identifier: snohomish_parcels
        extract:
          type: arcgis
          url: "{{ env_var('SNOHOMISH_GIS_URL', 'https://services6.arcgis.com/z6WYi9VRHfgwgtyW') }}/arcgis/rest/services/Parcels/FeatureServer/0"
          exclude: [owner*, taxpr*]
        meta:
          fips: "061"
          srid: 3857
          fields:
            parcel_id: parcel_id
            situs_address: situsline1
            sub_address: situsunit
            situs_city: situscity
            situs_zip: situszip
            # One field holds the code and its text.
            county_land_use: split_part(trim(usecode), ' ', 1)
            county_land_use_label: ltrim(trim(usecode), '0123456789')
            value_land: mklnd
            value_building: mkimp
            reported_acres: tab_acres
            is_active: status = 'A'
            is_stacked: stacked = 'Y'
          meanings: { value_land: market, value_building: market }

      - name: spokane
        identifier: spokane_parcels
        extract:
          type: arcgis
          url: "{{ env_var('SPOKANE_GIS_URL', 'https://services1.arcgis.com/ozNll27nt9ZtPWOn') }}/arcgis/rest/services/Parcels/FeatureServer/0"
        meta:
          fips: "063"
          srid: 3857
          record_key: [site_apartment]
          fields:
            parcel_id: nullif(trim(pid_num), 'UNKNOWN')
            situs_address: site_address
            sub_address: site_apartment
            situs_city: site_city
            situs_zip: site_zip
            county_land_use: prop_use_code
            county_land_use_label: prop_use_desc
            value_land: land_value
            reported_acres: acreage
          meanings: { value_land: appraised, value_building: not published }

  - name: wa_state
    description: Washington's statewide parcel layer, which the counties are checked against.
    schema: raw
    tables:
      - name: parcels
        identifier: wa_state_parcels
        extract:
          type: arcgis
          url: "{{ env_var('WA_STATE_GIS_URL', 'https://services.arcgis.com/jsIt88o09Q0r1j8h') }}/arcgis/rest/services/Current_Parcels/FeatureServer/0"
      - name: file_dates
        identifier: wa_state_file_dates
        extract:
          type: arcgis
          url: "{{ env_var('WA_STATE_GIS_URL', 'https://services.arcgis.com/jsIt88o09Q0r1j8h') }}/arcgis/rest/services/Current_Parcels/FeatureServer/1"
      - name: county_land_uses
        identifier: wa_state_county_land_uses
        extract:
          type: arcgis
          url: "{{ env_var('WA_STATE_GIS_URL', 'https://services.arcgis.com/jsIt88o09Q0r1j8h') }}/arcgis/rest/services/Current_Parcels/FeatureServer/2"

  - name: tsdbt
    description: What `tsdbt extract` recorded, with the publishers' dates and coded values.
    tables:
      - name: loads
      - name: schema_snapshots

exports:
  - name: property_tiles
    model: property_tile_info
    format: tiles
    path: exports/philadelphia/tiles/properties
    layer: properties
    minzoom: 14
    maxzoom: 16
    max_tile_kb: 1500
  - name: assessment_areas
    model: assessment_areas
    format: tiles
    path: exports/philadelphia/tiles/areas
    layer: areas
    minzoom: 8
    maxzoom: 12
  - name: tax_year_assessment_bins
    model: tax_year_assessment_bins
    format: json
    path: exports/philadelphia/configs/tax_year_assessment_bins.json
  - name: current_assessment_bins
    model: current_assessment_bins
    format: json
    path: exports/philadelphia/configs/current_assessment_bins.json
  - name: assessment_ratio_study
    model: assessment_ratio_study
    format: json
    path: exports/philadelphia/configs/assessment_ratio_study.json
  - name: assessment_summary
    model: assessment_summary
    format: json
    path: exports/philadelphia/configs/assessment_summary.json
  - name: property_details
    model: property_details
    format: jsonl
    path: exports/philadelphia/configs/property_details.jsonl
  - name: property_search_keys
    model: property_search_keys
    format: jsonl
    path: exports/philadelphia/configs/property_search_keys.jsonl

  - { name: community_area_cycling, model: community_area_cycling, format: geojson }
  - { name: bike_crashes, model: bike_crashes, format: parquet }
  - { name: chicago_tracts, model: chicago_tract_profile, format: parquet, path: exports/bikes/tracts.parquet }
  - { name: bike_summary, model: bike_map_summary, format: json, path: exports/bikes/summary.json }
  - { name: bike_network, model: bike_map_network, format: json, path: exports/bikes/network.json }
  - name: bike_crash_points
    <<: &bike_layer { format: geojson, precision: 5 }
    model: bike_crashes
    columns: [crashed_at, address, severity, is_dooring, location_source]
    path: exports/bikes/crashes.geojson
  - name: bike_theft_points
    <<: *bike_layer
    model: bike_thefts
    columns: [source, stolen_on, description, place]
    path: exports/bikes/thefts.geojson
  - name: bike_parking
    <<: *bike_layer
    model: bike_parking
    columns: [source, name, address, racks, capacity]
    path: exports/bikes/parking.geojson
  - name: bikeways
    <<: *bike_layer
    model: cycling_infrastructure
    columns: [source, name, quality]
    path: exports/bikes/bikeways.geojson
  - name: bike_stops
    <<: *bike_layer
    model: cycling_points_of_interest
    columns: [name, kind]
    path: exports/bikes/stops.geojson
  - { name: bike_crash_hotspots, <<: *bike_layer, model: bike_crash_hotspots, path: exports/bikes/crash-hotspots.geojson }
  - { name: bike_theft_hotspots, <<: *bike_layer, model: bike_theft_hotspots, path: exports/bikes/theft-hotspots.geojson }
  - { name: bike_ground, model: bike_map_ground, format: tiles, path: exports/bikes/ground, layer: ground, minzoom: 8, maxzoom: 12 }

  - { name: parcels, model: dim_parcel, format: parquet, path: exports/parcels/parcels.parquet }
  - name: parcel_reconciliation
    model: fct_parcel_reconciliation
    format: parquet
    path: exports/parcels/parcel_reconciliation.parquet
  - { name: parcel_overlaps, model: fct_parcel_overlap, format: parquet, path: exports/parcels/parcel_overlaps.parquet }
  - { name: parcels_rejected, model: parcels_rejected, format: csv, path: exports/parcels/parcels_rejected.csv }
  - { name: parcel_scorecard_csv, model: agg_quality_scorecard, format: csv, path: exports/parcels/parcel_scorecard.csv }
  - { name: parcel_scorecard, model: agg_quality_scorecard, format: json, path: exports/parcels/parcel_scorecard.json }
  - { name: parcel_summary, model: agg_county_summary, format: json, path: exports/parcels/parcel_summary.json }
  - name: parcel_field_agreement
    model: agg_field_agreement
    format: json
    path: exports/parcels/parcel_field_agreement.json
  - name: parcel_finding_counts
    model: agg_finding_counts
    format: json
    path: exports/parcels/parcel_finding_counts.json
  - { name: parcel_findings, model: parcel_findings, format: flatgeobuf, path: exports/parcels/parcel_findings.fgb }
  - name: parcel_tiles
    model: parcel_findings
    format: tiles
    path: exports/parcels/parcel_tiles
    layer: findings
    minzoom: 6
    maxzoom: 14
  - name: parcel_points
    model: parcel_finding_points
    format: tiles
    path: exports/parcels/parcel_points
    layer: findings
    minzoom: 5
    maxzoom: 12
  - name: parcel_outlines
    model: parcel_overlap_outlines
    format: tiles
    path: exports/parcels/parcel_outlines
    layer: parcels
    minzoom: 14
    maxzoom: 14

# `npm run web` bundles the pages.
sites:
  - name: assessments
    pages: [project/web/dist/assessments]
    exports:
      - { name: property_tiles, to: tiles/properties }
      - { name: assessment_areas, to: tiles/areas }
      - { name: tax_year_assessment_bins, to: configs/tax_year_assessment_bins.json }
      - { name: current_assessment_bins, to: configs/current_assessment_bins.json }
      - { name: assessment_ratio_study, to: configs/assessment_ratio_study.json }
      - { name: assessment_summary, to: configs/assessment_summary.json }
      - { name: property_details, to: configs/property_details.jsonl }
      - { name: property_search_keys, to: configs/property_search_keys.jsonl }
  - name: parcels
    pages: [project/web/dist/parcels]
    exports:
      - parcel_summary
      - parcel_scorecard
      - parcel_field_agreement
      - parcel_finding_counts
      - parcel_tiles
      - parcel_points
      - parcel_outlines
  - name: bikes
    pages: [project/web/dist/bikes]
    exports:
      - bike_summary
      - bike_network
      - bike_ground
      - bike_crash_points
      - bike_theft_points
      - bike_parking
      - bikeways
      - bike_stops
      - bike_crash_hotspots
      - bike_theft_hotspots

schedule:
  cron: "0 6 * * *"
  timezone: America/Chicago
  sources:
    # An incremental read is cheap. The weekly full one also finds rows that changed without a new timestamp.
    chicago: { cron: "0 5 * * *", full_refresh: "0 1 * * SUN" }
    bike_index: { cron: "0 5 * * *" }
    cook_county: { cron: "0 5 * * MON" }
    osm: { cron: "0 5 * * MON" }
    acs: { cron: "0 5 1 * *" }
    philadelphia: { cron: "0 4 * * MON" }
    tiger: { cron: "0 5 1 * *" }

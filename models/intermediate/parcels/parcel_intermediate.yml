# A model with `for_each` is built, tested and skipped county by county, as <name>__<county>. `item` is the county.
version: 2
models:
  - name: int_parcel_records
    description: A county's rows, repaired, validated and merged on the record key. None is dropped.
    for_each: &county { source: wa_counties }
    config:
      indexes: [{ columns: [parcel_uid] }]
    data_tests:
      - accounts_for:
          name: every_staged_row_is_published_or_quarantined
          arguments: { total: sum(source_record_count), rows_of: "ref('stg_parcels__' ~ item)" }
    columns:
      - name: record_key_uid
        data_tests:
          - unique: { config: { where: rejection_reason is null } }
          - not_null: { config: { where: rejection_reason is null } }
      - name: source_srid
        description: The CRS that the county published in. The shapes are right either way, so a change only warns.
        data_tests:
          - accepted_values:
              name: county_publishes_in_its_declared_crs
              arguments: { values: ["{{ county_block(item).srid }}"], quote: false }
              config: { severity: warn }
      - name: geom
        data_tests:
          - spatial_index
          - not_null: { config: { where: rejection_reason is null } }
          # The model has just checked every other shape.
          - valid_geometry: { config: { where: repaired_row_count > 0 or source_record_count > 1 } }

  - name: int_parcels
    description: A county's published records, with their land use.
    for_each: *county
    config: { materialized: view }

  - name: int_state_parcels
    description: The state's rows for a county.
    for_each: *county
    config: { spatial_index: false }

  - name: int_parcel_overlaps
    description: The pairs of a county's records that share ground.
    for_each: *county
    data_tests:
      - overlap_invariants:
          name: overlap_invariants
          arguments: { records: "ref('int_parcel_records__' ~ item)" }

  - name: int_parcel_reconciliation
    description: A county's parcels beside the state's, with a status for each parcel and field.
    for_each: *county
    data_tests:
      - accounts_for:
          name: join_keeps_every_county_record
          arguments: { total: sum(ours_rows), rows_of: "ref('int_parcels__' ~ item)" }
      - accounts_for:
          name: join_keeps_every_state_row
          arguments: { total: sum(theirs_rows), rows_of: "ref('int_state_parcels__' ~ item)" }
    columns:
      - name: parcel_uid
        data_tests: [unique]

  - name: int_parcel_field_counts
    for_each: *county

  - name: int_parcel_checks
    for_each: *county

  - name: int_parcel_findings
    for_each: *county
    config: { spatial_index: false }

  - name: int_land_use_crosswalk
    description: The state's code for each county code, derived from the state's own rows.

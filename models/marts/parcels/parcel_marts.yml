# The large marts are views of the counties' tested and indexed tables, so that one county's news copies no other's rows.
version: 2
models:
  - name: dim_parcel
    description: Every published record of every county, in one schema and CRS.
    config: { materialized: view }
    columns:
      - name: record_key_uid
        description: The parcel_uid, then the rest of the county's record key. Unique.
      - name: parcel_uid
        description: The county's FIPS code and its parcel id, as the state writes them. The units of a parcel may share it.
      - name: land_use
        description: The state's code, or null where none can be derived. land_use_method says which.
      - name: value_basis
        description: What the county's values are, such as appraised or market.
      - name: source_record_count
        description: How many of the county's rows were merged into this record.

  - name: parcels_rejected
    description: The rows that were not published, each with its reason.
    config: { materialized: view }

  - name: fct_parcel_overlap
    description: Pairs of records that share ground, classified by the share of the smaller one.
    config: { materialized: view }

  - name: fct_parcel_reconciliation
    description: The counties beside the state's layer, with a status for each parcel and each field.
    config: { materialized: view }

  - name: dim_land_use
    description: The state's land use codes, with the labels of its coded-value domain.

  - name: agg_quality_scorecard
    description: Every check of the counties, of their agreement with the state, and of the state's layer itself.
    columns:
      - name: county_name
        data_tests: [not_null]
      - name: rate
        description: flagged / checked. Overlaps are pairs per published record, so theirs can exceed 1.

  - name: agg_field_agreement
    description: How each field compares with the state's, county by county.

  - name: agg_county_summary
    description: Each county's headline figures, and how far the state's copy lags behind it.
    columns:
      - name: county_fips
        data_tests: [unique]
      - name: agreement_rate
        description: The share of all reconciled parcels that both sides have and agree on.

  - name: parcel_findings
    description: Everything that there is to look at on a map.
    columns:
      - name: finding_id
        description: Unique within one build.
        data_tests: [unique, not_null]
      - name: finding_kind
        data_tests:
          - relationships: { arguments: { to: "ref('parcel_finding_kinds')", field: finding_kind } }
      - name: geom_source
        description: "`county` or `state`: whose shape is drawn, and whose row source_row_id names."
      - name: geom
        data_tests: [valid_geometry, spatial_index]

  - name: parcel_finding_points
    description: The findings as points.
    config: { materialized: view }

  - name: parcel_overlap_outlines
    description: The parcels on either side of each overlap finding.
    config: { materialized: view }

  - name: agg_finding_counts
    description: How many findings of each kind a county has, and how many of them have a shape.

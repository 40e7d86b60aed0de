version: 2
models:
  - name: stg_wa_state__file_dates
    description: When the state took its copy of each county.
    data_tests:
      - rows_conserved:
          name: every_file_date_is_staged
          arguments: { inputs: ["source('wa_state', 'file_dates')"] }
    columns:
      - name: county_fips
        data_tests:
          - not_null: { config: { severity: warn } }

version: 2
seeds:
  - name: wa_county_names
    description: Washington's 39 counties and their FIPS codes.
    config:
      column_types: { county_fips: text }
    columns:
      - name: county_fips
        data_tests: [unique, not_null]
  - name: parcel_finding_kinds
    description: What each kind of finding is called on the map.
    columns:
      - name: finding_kind
        data_tests: [unique, not_null]

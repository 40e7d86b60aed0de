version: 2
models:
  - name: bike_crashes
    description: One row per crash whose first collision was with a cyclist.
    columns:
      - name: crash_record_id
        data_tests: [unique, not_null]
      - name: crashed_at
        description: In Chicago's local time.
      - name: is_severe
        description: Someone was killed or incapacitated.
      - name: geom
        data_tests:
          - srid: { arguments: { srid: 4326 } }

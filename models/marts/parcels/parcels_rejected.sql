-- One row per quarantined source row, which source_row_id finds in the raw table. geom is in the parcels' SRID.
with records as ({{ all_counties('int_parcel_records') }})

select
    county_fips,
    rejection_reason,
    invalid_reason,
    parcel_uid,
    {{ parcel_fields() | join(',\n    ') }},
    geom
from records
where rejection_reason is not null

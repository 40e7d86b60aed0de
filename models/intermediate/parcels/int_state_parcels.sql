-- One row per row that the state has for a county. Shapes are unrepaired, in the parcels' SRID.
with parcels as (select * from {{ ref('stg_wa_state__parcels') }})

select
    county_fips,
    source_row_id,
    parcel_uid,
    {{ comparable_fields() | join(',\n    ') }},
    geom
from parcels
where county_fips = '{{ county_block(item).fips }}'

-- One row per finding. geom is simplified, in EPSG:4326, and geom_source says whose shape it is.
with findings as ({{ all_counties('int_parcel_findings') }}),

counties as (select * from {{ ref('wa_county_names') }})

select
    finding_id,
    finding_kind,
    county_fips,
    counties.county_name,
    parcel_uid,
    other_parcel_uid,
    source_row_id,
    address,
    detail,
    area_sqft,
    overlap_ratio,
    geom_source,
    geom
from findings
left join counties using (county_fips)

-- One row per county and comparable field, counting the parcels that both sides have.
with field_counts as ({{ all_counties('int_parcel_field_counts') }}),

counties as (select * from {{ ref('wa_county_names') }})

select
    county_fips,
    counties.county_name,
    field_name,
    label,
    comparison,
    meaning,
    agree,
    disagree,
    drift,
    incomparable,
    ours_absent,
    theirs_absent,
    both_null,
    parcels_in_both
from field_counts
left join counties using (county_fips)

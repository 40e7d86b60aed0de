-- One row per overlapping pair of records. geom is the ground that they share, in the parcels' SRID.
with pairs as ({{ all_counties('int_parcel_overlaps') }})

select
    county_fips,
    record_key_uid,
    other_record_key_uid,
    parcel_uid,
    other_parcel_uid,
    overlap_class,
    overlap_sqft,
    overlap_ratio,
    geom
from pairs

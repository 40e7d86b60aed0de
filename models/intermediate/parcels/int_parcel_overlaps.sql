-- One row per pair of a county's records, of different parcels, that share ground. geom is that ground.
-- Which of the two is right is a matter of deeds, so overlaps are classified and never repaired.
{%- set rules = overlap_rules() %}
with parcels as not materialized (
    select * from {{ ref('int_parcel_records__' ~ item) }} where rejection_reason is null
),

-- Units that are both marked as stacked are meant to coincide, and a tower has thousands of such pairs.
pairs as (
    select
        a.county_fips,
        a.record_key_uid,
        b.record_key_uid as other_record_key_uid,
        a.parcel_uid,
        b.parcel_uid as other_parcel_uid,
        a.situs_address,
        a.is_stacked or b.is_stacked as one_is_stacked,
        least(a.area_sqft, b.area_sqft) as smaller_sqft,
        case when a.geom = b.geom then a.geom else {{ polygons_of('st_intersection(a.geom, b.geom)') }} end as geom
    from parcels as a
    inner join parcels as b
        on a.geom && b.geom
        and a.parcel_uid < b.parcel_uid collate "C"
        and not (a.is_stacked and b.is_stacked)
        and st_relate(a.geom, b.geom, '2********')
    offset '0'
),

measured as (
    select *, st_area(geom) as overlap_sqft, least(st_area(geom) / smaller_sqft, 1) as overlap_ratio
    from pairs
    where st_area(geom) > {{ rules.min_sqft }}
)

select
    county_fips,
    record_key_uid,
    other_record_key_uid,
    parcel_uid,
    other_parcel_uid,
    situs_address,
    case
        when overlap_ratio < {{ rules.coincident_ratio }} then 'encroachment'
        when one_is_stacked then 'coincident'
        else 'unflagged_coincident'
    end as overlap_class,
    overlap_sqft,
    overlap_ratio,
    {{ parcel_geometry('geom') }} as geom
from measured

-- One row per record and kind of overlap finding that it has, in EPSG:4326.
-- A finding draws only the shared ground, which says little without the two parcels around it.
with pairs as (select * from {{ ref('fct_parcel_overlap') }} where overlap_class <> 'coincident'),

parcels as (select * from {{ ref('dim_parcel') }}),

involved as (
    select record_key_uid, overlap_class from pairs
    union
    select other_record_key_uid, overlap_class from pairs
)

select
    involved.overlap_class as finding_kind,
    parcels.county_fips,
    parcels.parcel_uid,
    st_transform(parcels.geom, 4326)::geometry(MultiPolygon, 4326) as geom
from involved
inner join parcels on parcels.record_key_uid = involved.record_key_uid

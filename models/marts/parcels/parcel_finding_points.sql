-- One row per finding that has a shape, as a point in EPSG:4326, for zooms at which a lot is less than a pixel.
with findings as (select * from {{ ref('parcel_findings') }})

select
    finding_id,
    finding_kind,
    county_fips,
    county_name,
    parcel_uid,
    other_parcel_uid,
    address,
    detail,
    area_sqft,
    overlap_ratio,
    geom_source,
    st_pointonsurface(geom)::geometry(Point, 4326) as geom
from findings
where geom is not null

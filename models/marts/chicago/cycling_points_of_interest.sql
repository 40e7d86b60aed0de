-- One row per place in OpenStreetMap at which a cyclist may want to stop. Points are in EPSG:4326.
with places as (
    select *, case when tags ->> 'shop' = 'bicycle' then 'bicycle_shop' else tags ->> 'amenity' end as kind
    from {{ ref('int_osm_places') }}
)

select
    osm_element,
    tags ->> 'name' as name,
    kind,
    st_pointonsurface(geom)::geometry(Point, 4326) as geom
from places
where kind in (
    'bicycle_shop', 'bicycle_rental', 'bicycle_repair_station', 'cafe', 'drinking_water', 'restaurant', 'toilets'
)

-- One row per public park in OpenStreetMap. Shapes are in EPSG:4326.
with parks as (
    select osm_element, tags ->> 'name' as name, st_multi(st_collectionextract(geom, 3)) as geom
    from {{ ref('int_osm_places') }}
    where tags ->> 'leisure' = 'park' and st_dimension(geom) = 2
)

select
    osm_element,
    name,
    round(st_area(geom::geography))::bigint as area_sqm,
    geom::geometry(MultiPolygon, 4326) as geom
from parks

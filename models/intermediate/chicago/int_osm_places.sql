-- One row per OpenStreetMap element in the city that is a place rather than a way to travel. Shapes are in EPSG:4326.
with elements as (
    select 'node/' || osm_id as osm_element, tags, geom from {{ ref('stg_osm__nodes') }}
    union all
    select 'way/' || osm_id, tags, geom from {{ ref('stg_osm__ways') }}
    union all
    select 'relation/' || osm_id, tags, geom from {{ ref('stg_osm__relations') }}
)

select
    osm_element,
    tags,
    st_makevalid(geom) as geom
from elements
where
    tags ?| array['amenity', 'shop', 'leisure']
    and coalesce(tags ->> 'access', '') not in ('no', 'private')
    and geom && {{ chicago_bounds('city') }}

-- One row per bikeway of the city's, and per OpenStreetMap way for what the city does not list. Lines are in EPSG:4326.
with bikeways as (
    select 'city' as source, name, quality, geom from {{ ref('int_city_bikeways') }}
    union all
    select 'osm', name, osm_quality, st_linemerge(st_collect(geom order by edge_id))
    from {{ ref('int_bike_network_edges') }}
    where osm_quality is not null and city_quality is null
    group by osm_id, name, osm_quality
)

select
    source,
    name,
    quality,
    round(st_length(geom::geography))::integer as length_m,
    st_multi(geom)::geometry(MultiLineString, 4326) as geom
from bikeways

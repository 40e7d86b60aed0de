-- One row per point at which the city lists racks. `geom` is in EPSG:4326, and `geom_m` in the city's metres.
with racks as (
    select *, {{ metro_point('st_x(geom)', 'st_y(geom)') }} as own_point from {{ ref('stg_chicago__bike_racks') }}
),

placed as (
    select racks.name, racks.location, racks.quantity, coalesce(racks.own_point, cache.geom) as geom
    from racks
    {{ join_address_cache('racks.location', 'racks.own_point') }}
)

select
    'city/' || st_x(geom) || '_' || st_y(geom) as parking_id,
    min(name) as name,
    min(location) as address,
    sum(coalesce(quantity, 1))::integer as racks,
    geom,
    {{ in_metres('geom') }} as geom_m
from placed
where geom is not null
group by geom

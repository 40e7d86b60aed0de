-- One row per place to park a bike, in EPSG:4326. What OpenStreetMap has within 15 m of a city rack is that rack.
with mapped as (
    select
        osm_element,
        tags ->> 'name' as name,
        substring(tags ->> 'capacity' from '^\s*(\d{1,5})\s*$')::integer as capacity,
        st_pointonsurface(geom) as geom,
        (
            select sites.parking_id
            from {{ ref('int_city_rack_sites') }} as sites
            where st_dwithin(sites.geom_m, {{ in_metres('places.geom') }}, 15)
            order by st_distance(sites.geom_m, {{ in_metres('places.geom') }}), sites.parking_id
            limit 1
        ) as parking_id
    from {{ ref('int_osm_places') }} as places
    where tags ->> 'amenity' = 'bicycle_parking'
),

doubles as (select parking_id, sum(capacity)::integer as capacity from mapped group by parking_id)

select
    sites.parking_id,
    case when doubles.parking_id is null then 'city' else 'both' end as source,
    sites.name,
    sites.address,
    sites.racks,
    doubles.capacity,
    sites.geom
from {{ ref('int_city_rack_sites') }} as sites
left join doubles on doubles.parking_id = sites.parking_id

union all

select osm_element, 'osm', name, null, null, capacity, geom
from mapped
where parking_id is null

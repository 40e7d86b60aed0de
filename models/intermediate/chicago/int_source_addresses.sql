-- One row per normalized address that any source names now, with the point that a source gives it, in EPSG:4326.
with mentions as (
    select
        1 as trust, 'building_permits' as source,
        concat_ws(' ', street_number, street_direction, street_name) as line,
        'CHICAGO' as city, 'IL' as state, longitude::float8, latitude::float8
    from {{ ref('stg_chicago__building_permits') }}
    union all
    select
        2, 'food_inspections', address,
        coalesce(nullif(trim(city), ''), 'CHICAGO'), coalesce(nullif(trim(state), ''), 'IL'), longitude, latitude
    from {{ ref('stg_chicago__food_inspections') }}
    union all
    select
        3, 'traffic_crashes', concat_ws(' ', street_no, street_direction, street_name),
        'CHICAGO', 'IL', longitude, latitude
    from {{ ref('stg_chicago__traffic_crashes') }}
    union all
    select 4, 'bike_racks', location, 'CHICAGO', 'IL', st_x(geom), st_y(geom)
    from {{ ref('stg_chicago__bike_racks') }}
    union all
    select
        5, 'osm', (tags ->> 'addr:housenumber') || ' ' || (tags ->> 'addr:street'),
        tags ->> 'addr:city', 'IL', st_x(st_pointonsurface(geom)), st_y(st_pointonsurface(geom))
    from {{ ref('int_osm_places') }}
    union all
    select 6, 'crimes', block, 'CHICAGO', 'IL', longitude, latitude
    from {{ ref('stg_chicago__crimes') }}
),

counted as (
    select trust, source, line, city, state, longitude, latitude, count(*) as times
    from mentions
    group by trust, source, line, city, state, longitude, latitude
),

-- Millions of mentions have few spellings, so only the best mention of each is normalized.
spellings as (
    select distinct on (line, city, state) *
    from (select *, {{ metro_point() }} as geom from counted) as placed
    order by line, city, state, geom is null, trust, times desc, longitude, latitude
),

normalized as materialized (select {{ normalized_address('line', 'city', 'state') }} as address, * from spellings)

select distinct on (address)
    address,
    source,
    geom::geometry(Point, 4326) as geom
from normalized
where address is not null
order by address, geom is null, trust, times desc, longitude, latitude

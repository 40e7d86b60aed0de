-- One row per report of a stolen bike, to the police or to Bike Index. Points are in EPSG:4326, and null if not located.
with crimes as (
    select *, {{ metro_point() }} as own_point
    from {{ ref('stg_chicago__crimes') }}
    -- A recovery is of a bike that was stolen elsewhere, and is placed where it was found.
    where primary_type like '%THEFT%' and description ~ '\m(BIKE|BICYCLE)\M' and description !~ 'ATTEMPT|RECOVERY'
)

select
    'police/' || crimes.id as theft_id,
    'police' as source,
    crimes.date::date as stolen_on,
    crimes.description,
    crimes.block as place,
    coalesce(crimes.own_point, cache.geom)::geometry(Point, 4326) as geom
from crimes
{{ join_address_cache('crimes.block', 'crimes.own_point') }}

union all

-- The owner's own words for the place may be their home address, so they are left out.
select
    'bike_index/' || id,
    'bike_index',
    (date_stolen at time zone 'America/Chicago')::date,
    title,
    null,
    ({{ metro_point('st_x(geom)', 'st_y(geom)') }})::geometry(Point, 4326)
from {{ ref('stg_bike_index__thefts') }}
where status = 'stolen'
